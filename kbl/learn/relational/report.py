"""What the learner says: about the rules that it found, or about why it found none."""

from __future__ import annotations

from collections.abc import Sequence

from kbl.learn.common.declaring import columns_among
from kbl.learn.relational.background import Background
from kbl.learn.relational.coding import INEXACT, Code
from kbl.learn.relational.examples import Examples
from kbl.learn.relational.induction import Induction, Theory
from kbl.learn.relational.language import Language
from kbl.learn.relational.scoring import Score
from kbl.logic.errors import LearningError
from kbl.logic.formulas import Atom, Compare, atoms, walk
from kbl.logic.learned import Learned, notes_of
from kbl.logic.statements import Origin, Rule
from kbl.logic.wording import counted

_MISFITS_SHOWN = 20


def size(rules: Sequence[Rule]) -> int:
    """In literals, heads included."""
    return sum(isinstance(node, Atom | Compare) for rule in rules for node in walk(rule.body, *rule.heads))


def summary(theory: Theory) -> str:
    counts = [
        counted(len(theory.rules), "rule"),
        counted(size(theory.rules), "literal"),
        counted(theory.fit.misfits, "misfit"),
    ]
    return f"{', '.join(counts)}, {theory.fit.bits:.0f} bits"


def kinds_found(language: Language) -> list[str]:
    groups: dict[int, list[str]] = {}
    for column, kind in language.kinds.of.items():
        mark = " (ordered)" if column in language.kinds.measures else ""
        groups.setdefault(kind, []).append(f"{column[0].name}[{column[1] + 1}]{mark}")
    return [f"type {number}: {', '.join(columns)}" for number, columns in enumerate(groups.values(), 1)]


def learned(
    examples: Examples, background: Background, theory: Theory, score: Score, code: Code, ending: str, trace: list[str]
) -> Learned:
    target, positives = examples.target, len(examples.positives)
    total, misfits = positives + score.negatives, len(score.missed) + len(score.wrong)
    comments = [
        f"{total - misfits:,} of {total:,} examples fit: the rules give {positives - len(score.missed):,} of "
        f"{positives:,} positive and {len(score.wrong):,} of {score.negatives:,} negative ones."
    ]
    if examples.closed:
        comments.append(
            f"Closed-world assumption: with no negative example, every other atom of {target} "
            "over the known values is taken to be false."
        )
    if not score.is_whole:
        comments.append("The negative examples counted here are a sample of those atoms.")
    if not theory.fit.misfits and theory.fit.bits > code.without_rules.bits - INEXACT:
        comments.append("The examples are too few to rule out that the rules fit by chance.")
    if ending:
        comments.append(f"These are the best rules so far: {ending}.")
    comments += [f"{pred} was left out: {reason}" for pred, reason in background.left_out.items()]
    missed, wrong = ([Atom.of(target, row) for row in rows] for rows in (score.missed, score.wrong))
    for heading, own in ("Positive, but not given", missed), ("Negative, but given", wrong):
        more = f", and {len(own) - _MISFITS_SHOWN:,} more" if len(own) > _MISFITS_SHOWN else ""
        if own:
            comments.append(f"{heading}: {', '.join(map(str, own[:_MISFITS_SHOWN]))}{more}")
    notes = notes_of(target=target.name, positives=positives, negatives=score.negatives, misfits=misfits)
    details = {"accuracy": 1 - misfits / total, "size": size(theory.rules), "missed": missed, "wrong": wrong}
    trace = [*trace, *(f"misfit: {atom}" for atom in missed), *(f"misfit: ¬{atom}" for atom in wrong)]
    support = columns_among(background.state, [*(a.pred for rule in theory.rules for a, _ in atoms(rule.body)), target])
    return Learned(Origin("ilp", notes), theory.rules, support, tuple(comments), tuple(trace), details)


def nothing_found(language: Language, induction: Induction, ending: str) -> LearningError:
    code, pool = induction.code, induction.plain.selection.pool.candidates
    in_background = {kind for (pred, _), kind in language.kinds.of.items() if pred != language.target}
    hint = "add examples, or facts that tell the positive ones from the negative ones"
    if ending:
        reason, hint = f"{ending} first", "allow more time with --seconds, or fewer predicates with --allow"
    elif in_background.isdisjoint(map(language.kind, language.head)):
        reason, hint = "no usable predicate mentions the values in its examples", "load the background facts too"
    else:
        reason = (
            f"none that was tried describes the {code.positives:,} positive and {code.negatives:,} negative examples "
            "more briefly than a list of them does"
        )
        if pool:
            best = min(
                pool, key=lambda own: own.bits + code.with_noise(own.positive.bit_count(), own.negative.bit_count())
            )
            reason += f"; the best covers {best.positive.bit_count():,} and {best.negative.bit_count():,} of them"
        if not induction.exhausted:
            hint += "; or search on with --patience 10"
    left_out = "".join(f"; {pred} was left out: {why}" for pred, why in language.background.left_out.items())
    return LearningError.of("nothing-learnt", f"no rule for {language.target}: {reason}{left_out}", hint=hint)
