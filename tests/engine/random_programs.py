"""Random stratified programs over the values 0 to 3, in a form of their own that shares nothing with kbl.

A term is a value, or a variable's name. A condition is a tuple that begins with its kind:
("atom", name, terms), ("cmp", op, a, b), ("calc", variable, op, a, b), ("in", term, values),
("not", local variables, conditions), ("or", conditions, conditions),
("agg", variable, function, local variables, conditions), whose term is its first local variable.
"""

import itertools
from dataclasses import dataclass, field
from functools import lru_cache

VALUES = (0, 1, 2, 3)
STORED = {"e": 2, "f": 2, "u": 1, "t": 3}
OPEN = {"o": 1, "w": 2}
COLUMNS = {"c": 2, "d": 2}


@dataclass
class RandomProgram:
    arities: dict
    levels: dict = field(default_factory=dict)
    caller_bound: set = field(default_factory=set)
    rules: list = field(default_factory=list)
    facts: set = field(default_factory=set)
    denied: set = field(default_factory=set)
    unknowns: bool = False
    faults: bool = False

    def text(self, rng=None, conditions=True):
        """As a .kb file; with `rng`, the clauses are shuffled, and perhaps their conditions."""
        bodies = [conditions_text(body, rng if conditions else None) for _, body in self.rules]
        lines = [f"[r{n}] {bodies[n]} → {atom_text(*head)}" for n, (head, _) in enumerate(self.rules)]
        lines += [atom_text(*fact) + "." for fact in sorted(self.facts)]
        lines += ["¬" + atom_text(*fact) + "." for fact in sorted(self.denied)]
        lines.append("@input " + ", ".join(f"{name}/{arity}" for name, arity in self.arities.items()))
        if self.unknowns:
            lines += ["@open o/1, w/2", "@columns row(c: number, d: number)"]
        return "\n".join(rng.sample(lines, len(lines)) if rng else lines)

    def asp(self):
        lines = [atom_text(*fact) + "." for fact in self.facts]
        helpers = itertools.count()
        for head, body in self.rules:
            for way in _ways(body):
                lines.append(f"{_asp_atom(*head)} :- {_asp_body(way, lines, helpers)}.")
        return "\n".join(lines)


@lru_cache(maxsize=4096)
def variables_of(condition):
    """Those that are not local to it."""
    match condition:
        case ("atom", _, terms):
            found = set(terms)
        case ("cmp", _, a, b):
            found = {a, b}
        case ("calc", variable, _, a, b):
            found = {variable, a, b}
        case ("in", term, _):
            found = {term}
        case ("or", left, right):
            found = set().union(*map(variables_of, left + right))
        case (*first, local, conditions):
            found = set(first[1:2]).union(*map(variables_of, conditions)) - set(local)
    return frozenset(term for term in found if isinstance(term, str))


def atom_text(name, terms):
    return f"{name}({', '.join(map(str, terms))})" if terms else name


def conditions_text(conditions, rng=None):
    return " ∧ ".join(_text(c, rng) for c in (rng.sample(conditions, len(conditions)) if rng else conditions))


def _text(condition, rng):
    match condition:
        case ("atom", name, terms):
            return atom_text(name, terms)
        case ("cmp", op, a, b):
            return f"{a} {op} {b}"
        case ("calc", variable, op, a, b):
            return f"{variable} = ({a} {op} {b}) mod 4"
        case ("in", term, values):
            return f"{term} ∈ {{{', '.join(map(str, values))}}}"
        case ("not", _, conditions):
            return f"¬({conditions_text(conditions, rng)})"
        case ("or", left, right):
            return f"({conditions_text(left, rng)} ∨ {conditions_text(right, rng)})"
        case ("agg", variable, function, local, conditions):
            return f"{variable} = {function}{{{local[0]} : {conditions_text(conditions, rng)}}} mod 4"


def _ways(conditions):
    options = [_ways(c[1]) + _ways(c[2]) if c[0] == "or" else [[c]] for c in conditions]
    return [list(itertools.chain(*way)) for way in itertools.product(*options)]


def _asp_atom(name, terms):
    return atom_text(name, [str(term).upper() for term in terms])


def _asp_body(conditions, lines, helpers):
    parts = []
    for condition in conditions:
        match condition:
            case ("atom", name, terms):
                parts.append(_asp_atom(name, terms))
            case ("cmp", op, a, b):
                parts.append(f"{a} {op} {b}".upper())
            case ("calc", variable, op, a, b):
                parts.append(f"{variable} = ({a} {op} {b} + 4) \\ 4".upper())
            case ("in", term, values):
                parts.append(f"{term} = ({';'.join(map(str, values))})".upper())
            case ("not", _, inner):
                shared = sorted(variables_of(condition))
                helper = _asp_atom(f"h{next(helpers)}", shared)
                for way in _ways([*(("in", name, VALUES) for name in shared), *inner]):
                    lines.append(f"{helper} :- {_asp_body(way, lines, helpers)}.")
                parts.append(f"not {helper}")
            case ("agg", variable, function, local, inner):
                terms, total = ",".join(local if function == "sum" else local[:1]).upper(), f"N{next(helpers)}"
                members = "; ".join(f"{terms} : {_asp_body(way, lines, helpers)}" for way in _ways(inner))
                parts.append(f"{total} = #{function}{{{members}}}")
                parts.append(f"{variable.upper()} = {total} \\ 4")
    return ", ".join(parts)


class _Generator:
    def __init__(self, rng, unknowns, faults, caller_bound):
        self.rng, self.faults = rng, faults
        self.names = (f"v{number}" for number in itertools.count())
        stored = STORED | (OPEN | COLUMNS if unknowns else {})
        program = self.program = RandomProgram(stored, unknowns=unknowns, faults=faults)
        program.levels = dict.fromkeys(program.arities, -1)
        for name, arity in program.arities.items():
            self.add_facts(name, arity, rng.choice([0, 3, 4, 6, 6, 9] if name in STORED else [0, 2, 3, 4]))
        derived = [f"p{number}" for number in range(rng.randint(1, 5))]
        for name in derived:
            program.arities[name], program.levels[name] = rng.choice([0, 1, 1, 2, 2, 2, 3]), rng.randint(0, 2)
            if caller_bound and program.arities[name] and rng.random() < 0.4:
                program.caller_bound.add(name)
            self.add_facts(name, program.arities[name], rng.choice([0, 0, 0, 1]))
        for name in derived:
            if program.arities[name] > 1 and name not in program.caller_bound and rng.random() < 0.4:
                program.rules += self.carrying_rules(name)
            else:
                program.rules += [self.rule(name) for _ in range(rng.randint(1, 3))]

    def add_facts(self, name, arity, count):
        for row in [tuple(self.rng.choices(VALUES, k=arity)) for _ in range(count)]:
            if name in COLUMNS and any(fact[0] == name and fact[1][0] == row[0] for fact in self.program.facts):
                continue
            if (name, row) not in self.program.facts | self.program.denied:
                denied = name in OPEN and self.rng.random() < 0.5
                (self.program.denied if denied else self.program.facts).add((name, row))

    def known(self, bound):
        return self.rng.choice(bound) if bound and self.rng.random() < 0.85 else self.rng.choice(VALUES)

    def atom(self, level, bound, fresh=0.5):
        """Adds its new variables to `bound`."""
        program = self.program
        names = [name for name in program.arities if program.levels[name] <= level]
        name = self.rng.choice(names + [name for name in names if name not in STORED])
        given, terms = list(bound), []
        for _ in range(program.arities[name]):
            if name in program.caller_bound:
                terms.append(self.known(given))
            elif len(bound) < 5 and self.rng.random() < (fresh if bound else fresh * 1.7):
                bound.append(next(self.names))
                terms.append(bound[-1])
            else:
                terms.append(self.known(bound))
        return "atom", name, tuple(terms)

    def comparison(self, bound):
        return "cmp", self.rng.choice(["<", "<=", "!=", "=", ">"]), self.known(bound), self.known(bound)

    def inner(self, level, bound):
        scope = list(bound)
        conditions = [self.atom(level - 1, scope, 0.3) for _ in range(self.rng.choice([1, 1, 1, 2]))]
        if self.rng.random() < 0.25:
            conditions.append(self.comparison(scope) if self.rng.random() < 0.6 else ("not", *self.inner(level, scope)))
        elif self.rng.random() < 0.15:
            conditions = [*(conditions if scope != bound else ()), self.either(level - 1, scope)]
        return tuple(scope[len(bound) :]), tuple(conditions)

    def either(self, level, bound):
        right = self.comparison(bound), self.atom(level, bound, 0)
        return "or", (self.atom(level, bound, 0),), self.rng.choice([right, right[:1], right[1:]])

    def condition(self, level, bound):
        kind = self.rng.choice(
            ["not", "not", "not", "cmp", "cmp", "calc", "in", "or", "agg"] + ["calc"] * 6 * self.faults
        )
        if kind == "cmp":
            return self.comparison(bound)
        if kind == "in":
            return "in", self.known(bound), tuple(self.rng.sample(VALUES, 2))
        if kind == "or":
            return self.either(level, bound)
        if kind == "calc":
            operation = (
                self.rng.choice(["+", "-", "*"] + ["//"] * 8 * self.faults),
                self.known(bound),
                self.known(bound),
            )
            bound.append(next(self.names))
            return "calc", bound[-1], *operation
        local, conditions = self.inner(level, bound)
        if kind == "not" or not local:
            return "not", local, conditions
        bound.append(next(self.names))
        return "agg", bound[-1], self.rng.choice(["count", "count", "sum", "min", "max"]), local, conditions

    def rule(self, name):
        program, level = self.program, self.program.levels[name]
        given = [next(self.names)] if name in program.caller_bound else []
        bound = list(given)
        body = [self.atom(level, bound) for _ in range(self.rng.choice([1, 1, 2, 2, 3]))]
        body += [self.condition(level, bound) for _ in range(self.rng.choice([0, 0, 1, 1, 2, 3]))]
        if self.rng.random() < 0.15:
            body.append(self.atom(level, bound, 0.2))
        return (name, (*given, *(self.known(bound) for _ in range(program.arities[name] - len(given))))), tuple(body)

    def carrying_rules(self, name):
        """A recursion that moves one argument along edges and hands the others on, as a closure does."""
        rng, program = self.rng, self.program
        terms = tuple(itertools.islice(self.names, program.arities[name]))
        rules = [((name, terms), (("atom", "t" if len(terms) == 3 else rng.choice("ef"), terms),))]
        moving = rng.choice(terms)
        for _ in range(rng.choice([1, 1, 2])):
            moved = next(self.names)
            body = [("atom", name, terms), ("atom", rng.choice("ef"), tuple(rng.sample([moving, moved], 2)))]
            if rng.random() < 0.4:
                body.append(self.condition(program.levels[name], [moved, rng.choice(terms)]))
            rules.append(((name, tuple(moved if term == moving else term for term in terms)), tuple(body)))
        return rules


def random_program(rng, unknowns=False, faults=False, caller_bound=False):
    return _Generator(rng, unknowns, faults, caller_bound).program
