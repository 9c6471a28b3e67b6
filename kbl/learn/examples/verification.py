"""Checks rules that were learnt earlier against the examples, and lets them speak for examples that are gone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle
from typing import Any

from kbl.learn.common.branches import Branch, branches_of, concluding
from kbl.learn.examples.lesson import Lesson
from kbl.learn.examples.scenes import Scene
from kbl.logic.formulas import SET, Atom, Compare, Exists, Formula, Not, conjoin, exposed_variables, variables
from kbl.logic.statements import Example, Rule
from kbl.logic.terms import Call, Term, Var, is_number, is_value
from kbl.logic.truth import Truth
from kbl.logic.unify import substitute


def earlier_rules(lesson: Lesson) -> list[Rule]:
    rules = lesson.kb.state.program.definitions.written.get(lesson.target, ())
    return [rule for rule in rules if rule.origin and rule.origin.method == "generalize"]


def concludes(rule: Rule, scene: Scene) -> bool:
    """By the engine, and by this rule alone."""
    body, names = concluding(rule.heads[0], rule.body)
    goal = Exists(tuple(exposed_variables(rule.body, rule.heads[0])), body)
    return scene.world.kb.ask(goal, **dict(zip(names, scene.atom.args, strict=True))) is Truth.YES


def stand_ins(rule: Rule, lesson: Lesson) -> list[Example]:
    """Examples from which the rule would be learnt again: one for each listed value, end of a range or class member."""
    return [example for branch in branches_of(rule, ()) for example in _instances(branch, lesson)]


def _instances(branch: Branch, lesson: Lesson) -> Iterator[Example]:
    choices: dict[Any, list[Term]] = {}
    scene: list[Formula] = []
    for part in branch.conditions:
        match part:
            case Compare("∈", Var() as var, Call(name, values)) if name == SET:
                choices[var] = list(values)
            case Compare("≤", Var() as var, end) | Compare("≤", end, Var() as var) if is_number(end):
                choices.setdefault(var, []).append(end)
            case Compare("=", Var() as var, value) if is_value(value):
                choices[var] = [value]
            case Atom(_, (Var() as var, group)) if is_value(group) and _is_class_test(part, lesson):
                choices[var] = [*lesson.hierarchy.specimens(group)]
            case Atom() | Not(Atom()):
                scene.append(part)
            case _:
                return  # no one scene shows this condition
    loose = [var for var in variables(branch.head, *scene) if var not in choices]
    turns = {var: cycle(values) for var, values in choices.items()}
    for _ in range(max(map(len, choices.values()), default=1)):
        binding = {var: f"?{number}" for number, var in enumerate(loose)} | {v: next(turns[v]) for v in turns}
        yield _example(branch, scene, binding, denied=False)
    for var in choices:  # what made the rule limit this value is gone too
        yield _example(branch, scene, binding | {var: "?other"}, denied=True)


def _example(branch: Branch, scene: list[Formula], binding: dict[Var, Any], denied: bool) -> Example:
    atom = replace(substitute(branch.head, binding), denied=denied)
    return Example(atom, substitute(conjoin(scene), binding), place=branch.source.place)


def _is_class_test(atom: Atom, lesson: Lesson) -> bool:
    hierarchy = lesson.hierarchy
    in_scenes = any(own.pred == atom.pred for scene in lesson.scenes for own in scene.stated)
    return not in_scenes and hierarchy.is_class(atom.args[1])  # type: ignore[arg-type]
