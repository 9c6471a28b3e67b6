"""Generalisation from examples and near misses (Winston, 1970; Michalski, 1983)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

from kbl.knowledge import KnowledgeBase
from kbl.learn.common.subsumption import Literal
from kbl.learn.examples.concepts import examples_of
from kbl.learn.examples.covering import OPERATORS, Clash, Covering
from kbl.learn.examples.lesson import Lesson
from kbl.learn.examples.patterns import Pattern
from kbl.learn.examples.scenes import Scene
from kbl.learn.examples.verification import concludes, earlier_rules, stand_ins
from kbl.learn.examples.worlds import PARTS
from kbl.learn.examples.writing import Writer, support_of
from kbl.logic.errors import Diagnostic, LearningError
from kbl.logic.formulas import Atom, disjoin
from kbl.logic.learned import Learned, notes_of
from kbl.logic.printing import show_rule
from kbl.logic.statements import Example, Origin, Rule
from kbl.logic.wording import names_in
from kbl.render.networks import scene_graph
from kbl.store.fingerprints import rule_fingerprint


def generalize(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    operators: Annotated[Sequence[str], f"apply only these: {', '.join(OPERATORS)}"] = (),
    drop: Annotated[Sequence[str], "predicates that are irrelevant"] = (),
    constants: Annotated[Sequence[str], "names that are not to become variables"] = (),
    hierarchy: Annotated[Sequence[str], "the is-a predicates, if their names or shape do not show it"] = (),
    depth: Annotated[int, "links to follow from an example that has no scene of its own"] = 1,
) -> Learned:
    """Learn rules that cover every @example and no counterexample, or confirm or revise those learnt before."""
    operators, drop, constants, hierarchy = map(names_in, (operators, drop, constants, hierarchy))
    for name in set(operators).difference(OPERATORS):
        raise LearningError.of("bad-option", f"there is no operator {name}", hint=f"choose from {', '.join(OPERATORS)}")
    if depth < 0:
        raise LearningError.of("bad-option", "the depth cannot be negative", hint="give 0 or more")
    examples = examples_of(kb, target)
    derive = not operators or "climb" in operators
    gather = partial(Lesson, kb, ignored=drop, constants=constants, links=hierarchy, depth=depth, derive=derive)
    lesson = gather(examples)
    earlier = earlier_rules(lesson)
    if earlier and not (operators or drop or constants or hierarchy):
        return _verified(lesson, earlier, lambda more: gather([*examples, *more]))
    return _replacing(earlier, _learnt(lesson, operators, len(examples)))


def _learnt(lesson: Lesson, operators: Sequence[str], real: int) -> Learned:
    """The scenes after the first `real` only stand in for an earlier rule."""
    scenes = lesson.scenes[:real]
    if not any(scene.positive for scene in lesson.scenes):
        message = f"there are only counterexamples of {lesson.target}"
        raise LearningError.of("no-examples", message, scenes[0].example.place, "add an example in which it holds")
    rules, comments, trace = [], list[str](), list[str]()
    for label in sorted({scene.label for scene in lesson.scenes if scene.positive}, key=str):
        for pattern in _patterns(lesson, label, operators, lesson.scenes[real:]):
            writer = Writer(pattern, lesson.target.name)
            covered = [s for s in scenes if s.positive and s.label == label and pattern.covers(s, s in pattern.scenes)]
            rules.append((writer.rule, covered))
            lessons = list(_near_misses(pattern, writer, [s for s in scenes if not s.positive and s.label == label]))
            comments += lessons
            trace += [f"rule {len(rules)}, from {_titles(pattern.scenes, lesson)}"]
            trace += (f"  {line}" for line in (*writer.trace(), *lessons, f"result: {show_rule(writer.rule)}"))
    if len(lesson.scenes) == 1 and not operators:
        comments.append("one example cannot show which values may vary; the operator `variables` frees them all")
    if "disjoin" in operators:
        rules = _joined(rules)
    final = tuple(replace(rule, notes=notes_of(covers=len(covered))) for rule, covered in rules)
    support = support_of(lesson, (rule.body for rule in final))
    return _result(lesson, scenes, Learned(Origin(""), final, support, tuple(dict.fromkeys(comments)), tuple(trace)))


def _result(lesson: Lesson, scenes: Sequence[Scene], learned: Learned) -> Learned:
    positive = sum(scene.positive for scene in scenes)
    notes = notes_of(target=lesson.target.name, examples=positive, counterexamples=len(scenes) - positive)
    graphs = [scene_graph(Atom.of(own.pred, own.args) for own in scene.stated or scene.literals) for scene in scenes]
    details = {"graph": scene_graph(learned.rules[0].body), "scenes": graphs}
    return replace(learned, origin=Origin("generalize", notes), details=details)


def _patterns(lesson: Lesson, label: object, operators: Sequence[str], optional: Sequence[Scene]) -> list[Pattern]:
    """Examples of other classes count against this one.

    In a clash the `optional` scenes give way, and so do other classes unless the target holds only one value.
    """
    several = lesson.target not in lesson.kb.state.vocabulary.value_positions
    examples = [scene for scene in lesson.scenes if scene.positive and scene.label == label]
    rivals = [scene for scene in lesson.scenes if scene.positive != (scene.label == label)]
    while True:
        try:
            return Covering(lesson, examples, rivals, operators).rules()
        except Clash as clash:
            weak = {rival for _, rival in clash.pairs if (several and rival.positive) or rival in optional}
            pairs = [(example, rival) for example, rival in clash.pairs if rival not in weak]
            weak |= {example for example, _ in pairs if example in optional}
            examples, rivals = ([scene for scene in own if scene not in weak] for own in (examples, rivals))
            if hard := [pair for pair in pairs if pair[0] not in optional or not examples]:
                raise LearningError(*(_clash(*pair, operators, pair[0] in optional) for pair in hard[:10])) from None


def _clash(example: Scene, rival: Scene, operators: Sequence[str], earlier: bool) -> Diagnostic:
    first, second = (
        f"{scene} ({scene.atom}{f', {scene.example.place}' if scene.example.place else ''})"
        for scene in (example, rival)
    )
    first = f"the rule learnt earlier ({example.example.place or example.atom.name})" if earlier else first
    means = f"no rule made by {', '.join(operators)}" if operators else "no rule"
    hint = "allow more operators" if operators else "correct one, add what sets them apart, or use rules or ilp"
    return Diagnostic(
        "examples-clash", rival.example.place, f"{first} and {second} clash: {means} tells them apart", hint
    )


def _titles(scenes: Sequence[Scene], lesson: Lesson) -> str:
    return ", ".join(str(scene) for scene in lesson.scenes if scene in scenes)


def _near_misses(pattern: Pattern, writer: Writer, counterexamples: Sequence[Scene]) -> Iterator[str]:
    """A condition is mandatory if it alone keeps a counterexample out."""
    for condition in pattern.conditions if pattern.conditions[1:] or not pattern.literals else ():
        if isinstance(condition, Literal) and condition.pred.role == PARTS:
            continue  # it is written as the shape of a term, and not as a condition
        looser = replace(pattern, conditions=tuple(own for own in pattern.conditions if own is not condition))
        if missed := next((scene for scene in counterexamples if looser.covers(scene, False)), None):
            forbids = not isinstance(condition, Literal) and condition.kind == "forbid"
            text = writer.text(condition)
            lesson = f"forbidden: {text.removeprefix('¬')}" if forbids else f"required: {text}"
            yield f"{lesson}, as {missed} is a near miss"


def _joined(rules: list[tuple[Rule, list[Scene]]]) -> list[tuple[Rule, list[Scene]]]:
    groups: dict[object, list[tuple[Rule, list[Scene]]]] = {}
    for rule, covered in rules:
        groups.setdefault(rule.heads, []).append((rule, covered))
    return [
        (Rule(disjoin(rule.body for rule, _ in group), group[0][0].heads), list({s for _, own in group for s in own}))
        for group in groups.values()
    ]


def _verified(lesson: Lesson, earlier: list[Rule], gather: Callable[[list[Example]], Lesson]) -> Learned:
    scenes = lesson.scenes
    concluded = {rule: [scene for scene in scenes if concludes(rule, scene)] for rule in earlier}
    wrong = [scene for scene in scenes if scene.positive != any(scene in own for own in concluded.values())]
    trace = tuple(f"{scene} {'contradicts' if scene in wrong else 'confirms'} what was learnt" for scene in scenes)
    if not wrong:
        support = support_of(lesson, (rule.body for rule in earlier))
        remark = f"confirmed by all {len(scenes)} examples"
        return _result(lesson, scenes, Learned(Origin(""), tuple(earlier), support, (remark,), trace))
    # A rule that covers fewer examples than it once did has to speak for those that are no longer at hand.
    orphans = [r for r in earlier if sum(s.positive for s in concluded[r]) < dict(r.notes).get("covers", 0)]  # type: ignore[operator]
    proxies = {rule: stand_ins(rule, lesson) for rule in orphans}
    extended = gather([example for own in proxies.values() for example in own])
    for scene in extended.scenes[len(scenes) :]:
        scene.title = "the earlier rule"
    learned = _learnt(extended, (), len(scenes))
    kept = [rule for rule in orphans if not proxies[rule] and all(scene.positive for scene in concluded[rule])]
    remarks = [f"revised because of {_titles(wrong, lesson)}", *(f"was: {show_rule(rule)}" for rule in earlier)]
    comments = (*remarks, *learned.comments)
    revised = replace(learned, rules=(*kept, *learned.rules), comments=comments, trace=trace + learned.trace)
    return _replacing(earlier, revised)


def _replacing(earlier: list[Rule], learned: Learned) -> Learned:
    """Adding the result to the knowledge base removes the rules that it names under `revises`."""
    gone = [rule_fingerprint(rule) for rule in earlier if rule not in learned.rules]
    notes = learned.origin.notes + (notes_of(revises=gone) if gone else ())
    return replace(learned, origin=replace(learned.origin, notes=notes))
