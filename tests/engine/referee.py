"""The slow, obvious meaning of a random program: Kleene's logic on every ground instance, until nothing changes."""

import itertools
import operator

from tests.engine.random_programs import COLUMNS, OPEN, VALUES, variables_of

NO, UNKNOWN, YES = 0, 1, 2
OTHER = "?"
"""A value that the program never mentions, and about which no comparison is decided."""

_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, "!=": operator.ne, "=": operator.eq}
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv}


class Referee:
    """A division by zero is unknown here; kbl must raise for a query that it leaves undecided."""

    def __init__(self, program):
        self.program = program
        self.truth = dict.fromkeys(program.facts, YES)
        self.cells = {(name, row[0]) for name, row in program.facts if name in COLUMNS and program.unknowns}
        for level in sorted(set(program.levels.values())):
            while self._round([rule for rule in program.rules if program.levels[rule[0][0]] == level]):
                pass

    def _round(self, rules):
        grew = False
        for (name, terms), body in rules:
            names = dict.fromkeys(
                [*(v for c in body for v in sorted(variables_of(c))), *(t for t in terms if isinstance(t, str))]
            )
            for binding, truth in list(self.solutions(list(names), body, {})):
                atom = name, tuple(binding.get(term, term) for term in terms)
                if truth > self.truth.get(atom, NO):
                    self.truth[atom], grew = truth, True
        return grew

    def solutions(self, names, conditions, binding, truth=YES):
        """Every way to give `names` values that makes no condition false."""
        waiting = []
        for condition in conditions:
            if variables_of(condition) <= binding.keys():
                truth = min(truth, self.holds(condition, binding))
                if truth == NO:
                    return
            else:
                waiting.append(condition)
        if not names:
            yield binding, truth
            return
        for value in (*VALUES, OTHER):
            yield from self.solutions(names[1:], waiting, binding | {names[0]: value}, truth)

    def atom(self, name, row):
        if (name, row) in self.truth or not self.program.unknowns:
            return self.truth.get((name, row), NO)
        if name in OPEN:
            return NO if (name, row) in self.program.denied else UNKNOWN
        is_row = any((column, row[0]) in self.cells for column in COLUMNS if name in COLUMNS)
        return UNKNOWN if is_row and (name, row[0]) not in self.cells else NO

    def all_hold(self, conditions, binding):
        return min(self.holds(condition, binding) for condition in conditions)

    def holds(self, condition, binding):
        def value(term):
            return binding.get(term, term)

        match condition:
            case ("atom", name, terms):
                return self.atom(name, tuple(map(value, terms)))
            case ("cmp", op, a, b):
                if OTHER in (value(a), value(b)):
                    return NO if op == "=" and value(a) != value(b) else UNKNOWN
                return YES * _TESTS[op](value(a), value(b))
            case ("calc", variable, op, a, b):
                if OTHER in (value(a), value(b)) or (op == "//" and value(b) == 0):
                    return UNKNOWN
                return YES * (binding[variable] == _OPERATIONS[op](value(a), value(b)) % 4)
            case ("in", term, values):
                return YES * (value(term) in values)
            case ("or", left, right):
                return max(self.all_hold(left, binding), self.all_hold(right, binding))
            case ("not", local, conditions):
                found = max((truth for _, truth in self.solutions(local, conditions, binding)), default=NO)
                # Condition by condition: a ¬ that reads a missing value is not false, even if no value would do.
                return YES - (min(found, UNKNOWN) if OTHER in map(value, variables_of(condition)) else found)
        return self._aggregate(condition, binding)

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
        rows = itertools.product(*((*VALUES, OTHER) if value is None else [value] for value in pattern))
        return {row: self.atom(name, row) for row in rows}
