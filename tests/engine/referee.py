"""The slow, obvious meaning of a random program: Kleene's logic on every ground instance, until nothing changes."""

import itertools
import operator
from functools import lru_cache

from tests.engine.random_programs import COLUMNS, OPEN, VALUES, variables_of

NO, UNKNOWN, YES = 0, 1, 2
OTHER = "?"
"""A value that the program never mentions, and about which no comparison is decided."""

_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, "!=": operator.ne, "=": operator.eq}
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv}


@lru_cache(maxsize=4096)
def _tested_after(names, conditions):
    """For none, one, two… of the names, the conditions that can be tested once just those have values."""
    needs = [max([names.index(v) + 1 for v in variables_of(c) if v in names], default=0) for c in conditions]
    return [[c for c, need in zip(conditions, needs, strict=True) if need == count] for count in range(len(names) + 1)]


def _names(terms, body):
    in_head = (term for term in terms if isinstance(term, str))
    return tuple(dict.fromkeys([*(name for condition in body for name in sorted(variables_of(condition))), *in_head]))


class Referee:
    """A division by zero is unknown here; kbl must raise for a query that it leaves undecided."""

    def __init__(self, program):
        self.program = program
        self.values = (*VALUES, OTHER) if program.unknowns or program.faults or program.caller_bound else VALUES
        self.truth = dict.fromkeys(program.facts, YES)
        self.cells = {(name, row[0]) for name, row in program.facts if name in COLUMNS and program.unknowns}
        for level in sorted(set(program.levels.values())):
            while self._round([rule for rule in program.rules if program.levels[rule[0][0]] == level]):
                pass

    def _round(self, rules):
        grew = False
        for (name, terms), body in rules:
            for binding, truth in self.solutions(_names(terms, body), body, {}):
                atom = name, tuple(map(binding.get, terms, terms))
                if truth > self.truth.get(atom, NO):
                    self.truth[atom], grew = truth, True
        return grew

    def solutions(self, names, conditions, binding):
        """Every way to give `names` values that makes no condition false, with its truth."""
        found = [(binding, YES)]
        for count, tested in enumerate(_tested_after(names, conditions)):
            if count:
                found = [(way | {names[count - 1]: value}, truth) for way, truth in found for value in self.values]
            for condition in tested:
                found = [(way, min(truth, own)) for way, truth in found if (own := self.holds(condition, way))]
        return found

    def atom(self, name, row):
        if (name, row) in self.truth or not self.program.unknowns:
            return self.truth.get((name, row), NO)
        if name in OPEN:
            return NO if (name, row) in self.program.denied else UNKNOWN
        is_row = name in COLUMNS and any((column, row[0]) in self.cells for column in COLUMNS)
        return UNKNOWN if is_row and (name, row[0]) not in self.cells else NO

    def holds(self, condition, binding):
        value = binding.get
        match condition:
            case ("atom", name, terms):
                return self.atom(name, tuple(map(value, terms, terms)))
            case ("cmp", op, a, b):
                a, b = value(a, a), value(b, b)
                if OTHER in (a, b):
                    return NO if op == "=" and a != b else UNKNOWN
                return YES * _TESTS[op](a, b)
            case ("calc", variable, op, a, b):
                a, b = value(a, a), value(b, b)
                if OTHER in (a, b) or (op == "//" and b == 0):
                    return UNKNOWN
                return YES * (binding[variable] == _OPERATIONS[op](a, b) % 4)
            case ("in", term, values):
                return YES * (value(term, term) in values)
            case ("or", *branches):
                return max(min(self.holds(part, binding) for part in branch) for branch in branches)
            case ("not", local, conditions):
                found = max((truth for _, truth in self.solutions(local, conditions, binding)), default=NO)
                if found == YES and OTHER in map(value, variables_of(condition)):
                    return NO if self._regardless(local, conditions, binding, ()) else UNKNOWN
                return YES - found
        return self._aggregate(condition, binding)

    def _regardless(self, names, conditions, binding, above):
        """Whether the conditions are true without a look at any missing value."""
        return any(
            truth == YES and all(self._never_looks(condition, way, above) for condition in conditions)
            for way, truth in self.solutions(names, conditions, binding)
        )

    def _never_looks(self, condition, binding, above):
        missing = sorted(name for name in variables_of(condition) if binding[name] == OTHER)
        match condition:
            case _ if not missing:
                return True
            case ("or", *branches):
                return any(self._regardless((), branch, binding, above) for branch in branches)
            case ("not", local, conditions):
                return not self.solutions((*missing, *local), conditions, binding)
            case ("atom", name, terms) if (atom := (name, tuple(map(binding.get, terms, terms)))) not in above:
                return any(self._concludes(*rule, atom, (*above, atom)) for rule in self.program.rules)
        return False

    def _concludes(self, head, body, atom, above):
        (name, terms), (wanted, row) = head, atom
        binding = {term: value for term, value in zip(terms, row, strict=False) if isinstance(term, str)}
        if name != wanted or tuple(map(binding.get, terms, terms)) != row:
            return False
        local = tuple(variable for variable in _names((), body) if variable not in binding)
        compared = any(terms.count(variable) > 1 and value == OTHER for variable, value in binding.items())
        return not compared and self._regardless(local, body, binding, above)

    def _aggregate(self, condition, binding):
        _, variable, function, local, conditions = condition
        members = {}
        for solution, truth in self.solutions(local, conditions, binding):
            member = tuple(solution[name] for name in (local if function == "sum" else local[:1]))
            members[member] = max(truth, members.get(member, NO))
        if UNKNOWN in members.values() or any(binding[name] == OTHER for name in variables_of(condition) - {variable}):
            return UNKNOWN
        values = [member[0] for member in members]
        if not values and function in ("min", "max"):
            return NO
        return YES * (binding[variable] == {"count": len, "sum": sum, "min": min, "max": max}[function](values) % 4)

    def table(self, name, pattern):
        """The truth of each row that fits the pattern, in which None is free."""
        rows = itertools.product(*(self.values if value is None else [value] for value in pattern))
        return {row: self.atom(name, row) for row in rows}
