"""Explanation-based generalisation (Mitchell, Keller and Kedar-Cabelli, 1986)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from kbl.knowledge import KnowledgeBase
from kbl.learn.common.options import names_pred
from kbl.learn.common.staging import grounded, stage
from kbl.learn.deductive.explanations import Explainer
from kbl.learn.deductive.goals import parse_goal
from kbl.learn.deductive.regression import Regression, regress
from kbl.logic.errors import LearningError
from kbl.logic.formulas import Atom, Pred, variables
from kbl.logic.learned import Learned, notes_of
from kbl.logic.statements import Example, Fact, Origin
from kbl.logic.values import sorted_rows
from kbl.logic.wording import names_in
from kbl.render.tree import tree_lines
from kbl.store.fingerprints import rule_fingerprint


def ebg(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    all: Annotated[bool, "one rule for each distinct explanation"] = False,
    operational: Annotated[Sequence[str], "predicates to stop at, besides those declared @operational"] = (),
) -> Learned:
    """Explain an example with the rules, and generalise the explanation into one operational rule.

    The target is a goal without variables. A predicate's name, or no target, stands for the positive `@example`s
    or, if the predicate has none, for its stated facts.
    """
    examples, stops = _examples(kb, target), kb.state.vocabulary.operational | _named(kb, operational)
    found: dict[str, Regression] = {}
    trace: list[str] = []
    for example in examples:
        goal, facts = grounded(example)
        world = stage(kb, facts)
        if goal.args in world.state.facts.get(goal.pred, ()):
            world.remove([Fact(goal)])  # being told is no explanation
        explainer = Explainer(world, goal, stops)
        for proof in explainer.every() if all else [explainer.shortest()]:
            regression = regress(proof, goal, kb.state.vocabulary.functions)
            if found.setdefault(rule_fingerprint(regression.rule), regression) is regression:
                trace += [f"explain {goal}", *tree_lines(regression.trees), *regression.trace]
    rules = [
        replace(own.rule, notes=notes_of(**{"from": list(map(rule_fingerprint, own.sources))}))
        for own in found.values()
    ]
    goals = [str(example.atom) for example in examples]
    origin = Origin("ebg", notes_of(example=goals[0]) if len(goals) == 1 else notes_of(examples=len(goals)))
    graphs = [own.trees for own in found.values()]
    details = {"graph": graphs[0], "graphs": graphs, "sources": [own.sources for own in found.values()]}
    return Learned(origin, tuple(rules), trace=tuple(trace), details=details)


def _examples(kb: KnowledgeBase, target: str | None) -> list[Example]:
    positive = [example for example in kb.state.examples if not example.atom.denied]
    if named := [example for example in positive if target is None or names_pred(target, example.atom.pred)]:
        return named
    hint = "give a goal without variables as the target, such as cup(obj1)"
    if target is None:
        raise LearningError.of("no-target", "there is no example to explain", hint=hint)
    concluded = [head.pred for rule in kb.state.rules for head in rule.heads]
    preds = sorted({pred for pred in concluded if pred.arity and names_pred(target, pred)})
    if stated := [Atom.of(pred, row) for pred in preds for row in sorted_rows(kb.state.facts.get(pred, ()))]:
        return list(map(Example, stated))
    goal = None if preds else parse_goal(target)
    if goal is None or variables(goal):
        raise LearningError.of("bad-target", f"{target} is not one particular example", hint=hint)
    return [example for example in kb.state.examples if example.atom == goal] or [Example(goal)]


def _named(kb: KnowledgeBase, names: Sequence[str]) -> set[Pred]:
    known = {*kb.state.facts, *kb.state.vocabulary.declared, *(h.pred for r in kb.state.rules for h in r.heads)}
    names = names_in(names)
    for name in names:
        if not any(names_pred(name, pred) for pred in known):
            raise LearningError.of("bad-option", f"there is no predicate {name}", hint="name one as in Weight/2")
    return {pred for pred in known for name in names if names_pred(name, pred)}
