"""Pictures of a knowledge base, and the files that they go to."""

from __future__ import annotations

from typing import Annotated

from kbl.logic.errors import InputError, LimitError
from kbl.logic.formulas import Atom
from kbl.logic.values import sorted_rows
from kbl.shell.session import Picture, Session

MOST_FACTS = 100_000


def draw(
    session: Session,
    *,
    facts: Annotated[bool, "draw the stated facts as a semantic network"] = False,
    example: Annotated[int | None, "draw the scene of this @example, counting from 1"] = None,
    output: Picture = None,
) -> None:
    """Draw how the rules depend on each other, or a scene.

    With no rules, it draws the first example, or else the facts.
    """
    from kbl.render.networks import dependency_graph, scene_graph

    state = session.kb.state
    if example is None and state.examples and not (facts or state.rules):
        example = 1
    if example is not None and not 0 < example <= len(state.examples):
        raise InputError.of("no-example", f"there is no example {example}: there are {len(state.examples)}")
    if example and (scene := state.examples[example - 1].scene):
        graph = scene_graph(scene)
    elif facts or example or not state.rules:
        if sum(map(len, state.facts.values())) > MOST_FACTS:
            raise LimitError.of("limit", f"a picture holds at most {MOST_FACTS:,} facts", hint="load fewer")
        graph = scene_graph(Atom.of(pred, row) for pred, rows in state.facts.items() for row in sorted_rows(rows))
    else:
        graph = dependency_graph(state.rules)
    if output:
        session.write_picture(graph, output)
    else:
        session.console.draw(graph)
