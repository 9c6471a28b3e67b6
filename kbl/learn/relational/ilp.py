"""`ilp`: from a knowledge base and labelled atoms to rules, with an account of how well they fit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from kbl.engine.columns.coding import decode
from kbl.engine.columns.relation import as_columns
from kbl.learn.common.options import Progress
from kbl.learn.relational import report
from kbl.learn.relational.background import Background
from kbl.learn.relational.effort import Effort, OutOfTime
from kbl.learn.relational.examples import Examples, examples_of
from kbl.learn.relational.induction import Induction, Theory
from kbl.learn.relational.kinds import Kinds
from kbl.learn.relational.language import Bias, Language
from kbl.learn.relational.scoring import can_run, score, scratch
from kbl.logic.errors import LearningError
from kbl.logic.learned import Learned
from kbl.logic.terms import Value
from kbl.logic.values import sort_key
from kbl.logic.wording import names_in

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase

_ROUNDS = 5


def ilp(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    seconds: float = 60.0,
    patience: float = 1.0,
    allow: Sequence[str] | None = None,
    max_conditions: int = 10,
    max_rules: int | None = None,
    constants: bool = True,
    negation: bool = True,
    recursion: bool = True,
    progress: Progress = None,
) -> Learned:
    """Learn relational and recursive rules from the knowledge base and examples of the target.

    The search stops after `seconds`, on Ctrl-C, or when it has long found nothing better; `patience` multiplies how
    long that is. `allow` names the predicates that the rules may use. Without negative examples, every atom that is
    not a positive one is taken to be false.
    """
    limits = {"seconds": seconds, "patience": patience, "max_conditions": max_conditions, "max_rules": max_rules}
    for name, limit in limits.items():
        if limit is not None and not limit > 0:
            raise LearningError.of("bad-option", f"{name} must be above 0, and is {limit}")
    state, effort = kb.state, Effort(seconds)
    examples = examples_of(state, target)
    pred = examples.target
    background = Background(scratch(state, examples, seconds=seconds), examples, allow and names_in(allow))
    kinds = Kinds({**background.relations, pred: as_columns(set(examples.rows), pred.arity, background.book)}, pred)
    language = Language(background, kinds, pred, Bias(max_conditions, max_rules, constants, negation, recursion))
    domains = [] if examples.negatives else _domains(language, examples)
    if domains:
        examples = _closed(examples, domains)
    sample, trace = examples.sample(), report.kinds_found(language)

    def improved(theory: Theory) -> None:
        trace.extend([report.summary(theory), *(f"    {rule}" for rule in theory.rules)])
        if progress:
            progress(f"best so far: {report.summary(theory)}")

    # Rules that fit a sample are run on all the examples, and those that they get wrong join the sample.
    results, ending = [], ""
    for _ in range(_ROUNDS):
        induction = Induction(language, sample, effort, partial(can_run, state, sample), improved)
        try:
            induction.run(patience)
        except OutOfTime:
            ending = f"the time limit of {seconds:g} s was reached"
        except KeyboardInterrupt:
            ending = "the search was interrupted"
        if not (theory := induction.best).rules:
            break
        result = score(scratch(state, examples, theory.rules), examples, domains)
        results.append((theory, result, induction.code))
        larger = sample.with_more(result.missed, result.wrong)
        if ending or theory.fit.misfits or larger == sample:
            break
        sample = larger
    if not results:
        raise report.nothing_found(language, induction, ending)
    theory, result, code = min(results, key=lambda own: len(own[1].missed) + len(own[1].wrong))
    return report.learned(examples, background, theory, result, code, ending, trace)


def _domains(language: Language, examples: Examples) -> list[list[Value]]:
    """For each argument, the stated values of its kind; or all stated values, if that leaves nothing to be false."""
    kinds, background = language.kinds, language.background
    listed = [column for column in kinds.of if column[0] not in background.computed]
    codes = [kinds.values(own for own in listed if kinds.of[own] == language.kind(var)) for var in language.head]
    if math.prod(map(len, codes)) == len(examples.positives):
        codes = [kinds.values(listed)] * len(codes)
    return [sorted(decode(own, background.book), key=sort_key) for own in codes]


def _closed(examples: Examples, domains: list[list[Value]]) -> Examples:
    examples = examples.in_closed_world(domains)
    if not examples.negatives:
        message = f"every atom of {examples.target} over the known values is a positive example"
        raise LearningError.of("no-negatives", message, hint="add a counterexample, or facts about other things")
    return examples
