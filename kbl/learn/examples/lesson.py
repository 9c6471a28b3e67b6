"""Gathers the examples of one concept, and what the knowledge base knows about each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from kbl.knowledge import KnowledgeBase
from kbl.learn.common.options import names_pred
from kbl.learn.common.staging import grounded, is_placeholder, looks_like_object, stage
from kbl.learn.common.subsumption import Literal
from kbl.learn.datasets.identifiers import identifiers
from kbl.learn.examples.concepts import concept_of
from kbl.learn.examples.hierarchy import Hierarchy
from kbl.learn.examples.kinds import kinds_in, with_kinds
from kbl.learn.examples.scenes import Scene, is_denial, places_of, subjects
from kbl.learn.examples.worlds import PARTS, EngineWorld, plain, with_own_values
from kbl.logic.errors import LearningError
from kbl.logic.formulas import Atom, Pred
from kbl.logic.statements import Example
from kbl.logic.terms import Compound, Row, Value, is_number, split_list

MAX_FANOUT = 30
"""Of the knowledge base's facts, this many are taken for one object and one predicate."""
MAX_FACTS = 300
"""And this many for one example."""
_LONGEST_LIST = 8


def _with_parts(literals: Iterable[Literal], args: Row = ()) -> list[Literal]:
    """A list is taken apart only if it is short, and the conclusion is all there is to the example."""
    found = list(literals)
    longest = 0 if found else _LONGEST_LIST
    terms = [*args, *(arg for literal in found for arg in literal.args)]
    for term in terms:
        if isinstance(term, Compound) and term.args and len(split_list(term)[0]) <= longest and len(found) < MAX_FACTS:
            found.append(Literal(Pred(term.name, 1 + len(term.args), PARTS), (term, *term.args)))
            terms += term.args
    return list(dict.fromkeys(found))


class Lesson:
    """`ignored` names predicates to leave out, and `constants` names that are never to become variables."""

    def __init__(
        self,
        kb: KnowledgeBase,
        examples: Sequence[Example],
        *,
        ignored: Sequence[str] = (),
        constants: Sequence[str] = (),
        links: Sequence[str] = (),
        depth: int = 1,
        derive: bool = True,
    ) -> None:
        self.target, self._constants, self._depth = concept_of(examples[0]), constants, depth
        told = [grounded(example) for example in examples]
        in_scenes = {fact.pred for _, facts in told for fact in facts}
        self.kinds = kinds_in(kb.state, links, in_scenes, self.target) if derive else []
        """Rules that the knowledge base holds only as is-a facts."""
        self.kb = kb = with_kinds(kb, self.kinds)
        self.background = EngineWorld(kb)
        self._preds = self._usable(ignored, in_scenes, derive)
        self.hierarchy = Hierarchy(self.background, self._preds)
        named = self.hierarchy.choose_links(links)
        if not named and self.target.arity == 1:
            self.hierarchy.guess_links(self._preds, deep=True)
        self.is_known = cache(lambda value: next(self._mentions(self.background, value, 0), None) is not None)
        """Whether the knowledge base says something about this value."""

        if self.target.arity > 1 and not any(facts or any(map(self._is_mentioned, atom.args)) for atom, facts in told):
            told = [(with_own_values(atom), facts) for atom, facts in told]
        labels = [i for i in range(self.target.arity) if self._is_label(i, told)]
        self.scenes = []
        for number, (example, (atom, facts)) in enumerate(zip(examples, told, strict=True), 1):
            args: Any = tuple(arg for i, arg in enumerate(atom.args) if i not in labels)
            usable = (fact for fact in facts if not any(names_pred(name, Pred(*fact.pred[:2])) for name in ignored))
            stated = _with_parts((Literal(f.pred, f.args) for f in usable if f.pred[:2] != self.target[:2]), args)
            world = EngineWorld(stage(kb, facts)) if facts else self.background
            title = f"{'counterexample' if atom.denied else 'example'} {number}"
            label: Any = tuple((i, atom.args[i]) for i in labels)
            self.scenes.append(
                Scene(example, title, plain(atom), world, args, label, stated, [], subjects(args, stated))
            )
        self._describe()
        if not named:
            described = {literal.pred for scene in self.scenes for literal in scene.literals}
            self.hierarchy.guess_links((pred for pred in self._preds if pred not in described), deep=False)

    def _usable(self, ignored: Sequence[str], in_scenes: set[Pred], derive: bool) -> list[Pred]:
        """Not the target, nothing that depends on it, and not the name of a table."""
        state = self.kb.state
        derived = state.program.definitions.written
        preds = {pred for pred in (*state.facts, *derived) if not pred.role}
        for name in ignored:
            if not any(names_pred(name, Pred(*pred[:2])) for pred in preds | in_scenes):
                raise LearningError.of("bad-option", f"no example mentions {name}", hint="name a predicate to drop")
        preds -= {self.target, *(Pred(table.name, 1) for table in state.vocabulary.tables)}
        preds -= identifiers(self.kb, self.target, counting=True)
        return sorted(
            pred
            for pred in preds
            if not any(names_pred(name, pred) for name in ignored)
            and (pred not in derived or (derive and self.target not in state.program.reach(pred).preds))
        )

    def _mentions(self, world: EngineWorld, value: Value, *positions: int) -> Iterator[Literal]:
        """The facts with the value at one of these positions; with no positions, the stated facts with it anywhere."""
        derived = () if positions else self.kb.state.program.definitions.written
        for pred in (own for own in self._preds if own not in derived or own in self.kb.state.facts):
            # Is-a facts are climbed, not copied, unless rules carry them to the scene's objects.
            for position in positions or range(pred.arity):
                if position < pred.arity and not (pred in self.hierarchy.links and value in self.hierarchy):
                    rows = world.rows(pred, (position,), (value,)) or ()
                    yield from (Literal(pred, row) for row, _ in zip(rows, range(MAX_FANOUT), strict=False))

    def _is_mentioned(self, value: Any) -> bool:
        return any(self._mentions(self.background, value))

    def _is_label(self, position: int, told: list[tuple[Atom, list[Atom]]]) -> bool:
        """Whether some example concludes a value here about which nothing is said."""
        if self.kb.state.vocabulary.value_positions.get(self.target) == position:
            return True
        for atom, facts in told:
            value: Any = atom.args[position]
            names_example = position == 0 and (not facts or is_number(value) or looks_like_object(value))
            said = any(value in own.args for own in _with_parts(Literal(f.pred, f.args) for f in facts))
            said = said or value in self.hierarchy or is_placeholder(value) or isinstance(value, Compound)
            if not (atom.denied or names_example or said or self._is_mentioned(value)):
                return True
        return False

    def _describe(self) -> None:
        places = {place for scene in self.scenes for place in places_of(scene.stated, scene.objects)}
        for scene in self.scenes:
            if not scene.stated:
                self._look_around(scene)
            for literal in scene.stated:
                for i, arg in enumerate(literal.args):
                    placed = (literal.pred, i) in places and type(arg) is str and (i == 0 or looks_like_object(arg))
                    if placed or is_placeholder(arg) or (literal.pred.role == PARTS and i == 0):
                        scene.objects.add(arg)
            scene.objects -= {own for own in self._constants if own not in scene.args}
            self._infer(scene)
            if scene.world is not self.background:
                ordered = (own for literal in scene.literals for own in scene.objects_in(literal))
                scene.world = EngineWorld(scene.world.kb, ordered)
        self.object_places = {place for scene in self.scenes for place in places_of(scene.literals, scene.objects)}
        """The argument places that relate objects, as opposed to those that hold an attribute's value."""

    def _look_around(self, scene: Scene) -> None:
        """With the knowledge base as its scene, an example is about the objects within `depth` links of it."""
        edge: list[Value] = list(dict.fromkeys(scene.args))
        for _ in range(self._depth):
            near = [literal for own in edge for literal in self._mentions(scene.world, own)][:MAX_FACTS]
            scene.inferred += near
            places = set(places_of(near, scene.objects))
            ahead = [(arg, (own.pred, i) in places) for own in near for i, arg in enumerate(own.args)]
            edge = [own for own, placed in ahead if type(own) is str and (placed or self.is_known(own))]
            edge = [own for own in dict.fromkeys(edge) if own not in scene.objects]
            scene.objects.update(edge)

    def _infer(self, scene: Scene) -> None:
        """Adds what is known of each object, short of links to objects that lie further off."""
        for own in sorted(scene.objects, key=lambda own: (own not in scene.args, str(own))):
            found = list(self._mentions(scene.world, own, 0))
            places = set(places_of(found, scene.objects)) | {(literal.pred, 0) for literal in found}
            for literal in found:
                outside = [(i, arg) for i, arg in enumerate(literal.args) if arg not in scene.objects]
                if scene.stated or not any((literal.pred, i) in places or self.is_known(arg) for i, arg in outside):
                    scene.inferred.append(literal)
        derived = self.kb.state.program.definitions.written
        flags = [pred for pred in self._preds if not pred.arity and pred in derived and scene.stated]
        scene.inferred += (Literal(pred, ()) for pred in flags if scene.world.rows(pred, (), ()))
        scene.inferred = [own for own in dict.fromkeys(scene.inferred) if own not in scene.stated][:MAX_FACTS]
        mentioned = {arg for own in (*scene.stated, *scene.inferred) for arg in own.args}
        scene.objects &= {*scene.args, *mentioned}
        for denial in filter(is_denial, scene.stated):
            scene.world.kb.ask(Atom(denial.pred.name, denial.args))  # raises if the scene contradicts itself
