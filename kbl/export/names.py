"""Names that the person who wrote the rules will recognise, and comments that quote their rules."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator

from kbl.analysis.core import CoreRule
from kbl.export.program import FlatProgram
from kbl.logic.formulas import DENIED, Pred
from kbl.logic.printing import show_rule
from kbl.logic.statements import Rule
from kbl.logic.terms import Var
from kbl.render.labels import visible

_HELPERS = ("not", "each", "either")


def unused(stem: str, taken: set[Hashable], key: Callable[[str], Hashable] = str) -> str:
    """The stem, numbered if its key is taken. It is taken afterwards."""
    numbered = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
    name = next(name for name in numbered if key(name) not in taken)
    taken.add(key(name))
    return name


def stem_of(pred: Pred, program: FlatProgram) -> str:
    """`p` for the user's own predicate, `not_p` for its denial, `p_possible` and the like for helpers."""
    roles = re.findall("[a-z]+", pred.role)
    name = f"not_{pred.name}" if pred.role.startswith(DENIED) else pred.name
    if roles and roles[0] in _HELPERS:
        source = next((rule.source for rule in program.rules(pred) if rule.source), None)
        name = (source.heads[0].name if source.heads else source.label or "constraint") if source else "helper"
    elif "rows" in roles and name.startswith("(("):  # a table without a name goes by its columns
        name = "table"
    return "_".join([name, *roles])


def by_seniority(preds: Iterable[Pred]) -> list[Pred]:
    """The user's own predicates choose their names first."""
    return sorted(preds, key=lambda pred: (bool(pred.role), not pred.role.endswith("/unknown")))


def variable_names(rule: CoreRule, pattern: str) -> dict[Var, str]:
    """Capitalised, with `_` for one that stands once. A name that does not fit the pattern is replaced."""
    uses = Counter([*rule.args, *(term for goal in rule.body for term in goal.terms)])
    taken: set[Hashable] = set()
    names = {}
    for var in sorted(rule.variables, key=lambda var: "#" in var.name):
        stem = var.name.partition("#")[0].lstrip("_")
        stem = stem[0].upper() + stem[1:] if re.match("[A-Za-z]", stem) else f"V{stem}"
        names[var] = "_" if uses[var] == 1 else unused(stem if re.fullmatch(pattern, stem) else "V", taken)
    return names


def comment(mark: str, text: str) -> str:
    """One line, whatever the text holds."""
    return f"{mark} {visible(text)}".replace("\n", "\\n").rstrip()


def as_written(rule: Rule) -> str:
    return f"[{rule.label}] " * bool(rule.label) + show_rule(rule)


def quoting(mark: str, rules: Iterable[CoreRule]) -> Iterator[tuple[list[str], CoreRule]]:
    """Each rule, with a comment that quotes its source unless the rule before has the same."""
    for source, group in itertools.groupby(rules, lambda rule: rule.source):
        for number, rule in enumerate(group):
            yield [comment(mark, as_written(source))] if source and not number else [], rule
