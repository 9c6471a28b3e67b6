"""Candidate elimination (Mitchell, 1977): every conjunction that fits the examples, held as two boundaries."""

from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, NamedTuple

from kbl.knowledge import KnowledgeBase
from kbl.learn.common.subsumption import Condition, Literal
from kbl.learn.examples.concepts import examples_of
from kbl.learn.examples.hierarchy import Class
from kbl.learn.examples.lesson import Lesson
from kbl.learn.examples.patterns import Pattern, forbidding
from kbl.learn.examples.scenes import Scene, is_denial
from kbl.learn.examples.worlds import PARTS, is_argument
from kbl.learn.examples.writing import Writer, support_of
from kbl.logic.errors import LearningError, LimitError
from kbl.logic.formulas import Pred
from kbl.logic.learned import Learned, notes_of
from kbl.logic.printing import Printer, show_rule
from kbl.logic.statements import Origin, Rule
from kbl.logic.terms import Var
from kbl.logic.wording import names_in

MAX_BOUNDARY = 2000
_SHOWN = 12


class _Feature(NamedTuple):
    """One fact about the conclusion's objects. With `group`, any value of that class will do."""

    fact: Literal
    conditions: tuple[Condition, ...]
    group: Class | None = None


Hypothesis = frozenset[int]
"""The numbers of its features, with all the features that those imply."""


class _Language:
    """The conjunctions of what the first example is like, which include every hypothesis that covers it."""

    def __init__(self, lesson: Lesson, first: Scene) -> None:
        self._lesson = lesson
        self._bare = Pattern.bare([first, *(scene for scene in lesson.scenes if scene.positive)])
        self.features = [own for fact in first.stated + first.inferred for own in self._features(first, fact)]
        self.implied = [
            frozenset(j for j, other in enumerate(self.features) if self._implies(own, other)) for own in self.features
        ]

    def _features(self, scene: Scene, fact: Literal) -> Iterable[_Feature]:
        names: dict[Any, Var] = dict(zip(scene.args, self._bare.head, strict=True))
        structured = fact.pred.role == PARTS and not is_argument(fact.pred.name)
        if structured or any(own not in names for own in scene.objects_in(fact)):
            if fact in scene.stated:
                message = f"{scene} is about more than the objects in its conclusion, or has structured values"
                raise LearningError.of("relational", message, scene.example.place, "use generalize, which allows that")
            return
        literal = fact.replacing(names)
        if is_denial(fact):
            yield _Feature(fact, (forbidding([Literal(Pred(*fact.pred[:2]), literal.args)], names.values()),))
            return
        yield _Feature(fact, (literal,))
        values = [arg for arg in fact.args if arg not in names]
        var, hierarchy = Var(f"value#{scene.literals.index(fact)}"), self._lesson.hierarchy
        for group in hierarchy.classes(values[0]) if len(values) == 1 else ():
            if not group.inclusive:
                yield _Feature(fact, (literal.replacing({values[0]: var}), hierarchy.test(var, group)), group)

    def _implies(self, narrow: _Feature, wide: _Feature) -> bool:
        if narrow.fact != wide.fact or wide.group is None or narrow is wide:
            return narrow is wide
        return narrow.group is None or self._lesson.hierarchy.implies(narrow.group, wide.group)

    def true_of(self, scene: Scene) -> Hypothesis:
        patterns = (Pattern(self._bare.head, [scene], feature.conditions) for feature in self.features)
        return frozenset(number for number, pattern in enumerate(patterns) if pattern.covers(scene, False))

    def rule(self, hypothesis: Hypothesis) -> Rule:
        needed: list[int] = []
        for number in sorted(hypothesis, key=lambda number: (-len(self.implied[number]), number)):
            needed += [] if any(number in self.implied[other] for other in needed) else [number]
        conditions = dict.fromkeys(own for number in sorted(needed) for own in self.features[number].conditions)
        return Writer(Pattern(self._bare.head, self._bare.scenes, tuple(conditions)), self._lesson.target.name).rule


def candidates(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    drop: Annotated[Sequence[str], "predicates that are irrelevant"] = (),
    hierarchy: Annotated[Sequence[str], "the is-a predicates, if their names or shape do not show it"] = (),
) -> Learned:
    """Find the most specific (S) and most general (G) conjunctions that fit the @examples. The rule is S."""
    lesson = Lesson(kb, examples_of(kb, target), ignored=names_in(drop), links=names_in(hierarchy), depth=0)
    labels = {scene.label for scene in lesson.scenes if scene.positive}
    if len(labels) != 1:
        message = f"the examples of {lesson.target} show {len(labels)} classes, and candidate elimination takes one"
        raise LearningError.of(
            "no-examples",
            message,
            hint="give examples of one class, and counterexamples with ¬; for a table, make the target column=value",
        )
    first = next(scene for scene in lesson.scenes if scene.positive)
    scenes = [first, *(scene for scene in lesson.scenes if scene is not first and scene.label == first.label)]
    language = _Language(lesson, first)

    def text(hypotheses: Sequence[Hypothesis]) -> str:
        shown = (f"⟨{Printer(True).formula(language.rule(own).body)}⟩" for own in hypotheses[:_SHOWN])
        return ", ".join(shown) + (f" and {len(hypotheses) - _SHOWN} more" if hypotheses[_SHOWN:] else "")

    specific, general, trace = language.true_of(first), [Hypothesis()], list[str]()
    for number, scene in enumerate(scenes, 1):
        facts = language.true_of(scene)
        if scene.positive:
            specific, general = specific & facts, [own for own in general if own <= facts]
        else:
            general = _specialised(general, facts, [language.implied[own] for own in specific - facts])
        if not general:
            raise _collapse(scenes[:number], specific, language.true_of)
        trace += [f"{scene}: {scene.atom}", f"  S = {text([specific])}", f"  G = {text(general)}"]

    if not specific and lesson.target in kb.state.vocabulary.columns:
        message = "the rows of this class share no value, so there is no condition to learn"
        raise LearningError.of("nothing-learnt", message, hint="use rules or id3, which give several rules")
    rule, most_general = language.rule(specific), [language.rule(own) for own in general]
    comments = [f"S: {show_rule(rule)}", *(f"G: {show_rule(own)}" for own in most_general)]
    converged = general == [specific]
    verdict = "S and G have met: the concept is found" if converged else "any rule between S and G also fits"
    nothing = "the examples share no value, so S covers everything; generalize also finds equal values and ranges"
    comments.append(verdict if specific else nothing)
    positive = sum(scene.positive for scene in scenes)
    notes = notes_of(target=lesson.target.name, examples=positive, counterexamples=len(scenes) - positive)
    details = {"S": [rule], "G": most_general, "converged": converged}
    support = support_of(lesson, [rule.body])
    return Learned(Origin("candidates", notes), (rule,), support, tuple(comments), tuple(trace), details)


def _specialised(general: list[Hypothesis], facts: Hypothesis, steps: list[Hypothesis]) -> list[Hypothesis]:
    """The most general hypotheses below these that do not hold of the facts."""
    kept = [own for own in general if not own <= facts]
    for new in sorted({own | step for own in general if own <= facts for step in steps}, key=len):
        if not any(other <= new for other in kept):
            kept.append(new)
        if len(kept) > MAX_BOUNDARY:
            message = f"G has grown past {MAX_BOUNDARY} hypotheses"
            raise LimitError.of("too-large", message, hint="put the positive examples first, or use generalize")
    return sorted(kept, key=sorted)


def _collapse(seen: Sequence[Scene], specific: Hypothesis, true_of: Callable[[Scene], Hypothesis]) -> LearningError:
    rival = next(scene for scene in reversed(seen) if not scene.positive and specific <= true_of(scene))
    examples = ", ".join(str(scene) for scene in seen if scene.positive)
    message = f"the version space is empty: every conjunction that covers {examples} also covers {rival} ({rival.atom})"
    hint = "correct the examples, or use generalize, which also has ranges, ¬ and several rules"
    return LearningError.of("examples-clash", message, rival.example.place, hint)
