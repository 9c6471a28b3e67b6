"""Random pure Prolog programs over numbers, lists and trees. All their recursion is structural, so Prolog ends.

A goal is a template: `{i}`, `{l}` and `{t}` stand for a known integer, list and tree, and `{I}`, `{L}` and `{T}` for a
new variable that the goal gives one.
"""

import itertools
import re
from typing import NamedTuple

_PRODUCERS = r"""
{I} is {i} + {i} ¦ {I} is {i} - {i} ¦ {I} is ({i} * {i}) mod 7 ¦ {I} is {i} // 2 ¦ {I} is {i} rem -3 ¦ {I} is {i} div 2
{I} is max({i}, {i}) - abs({i}) ¦ {I} is sign({i}) * min({i}, 2) ¦ {I} is -({i}) ¦ {I} is gcd({i}, {i}) ¦ {I} = {i}
member({I}, {l}) ¦ member({I}, {l}) ¦ length({l}, {I}) ¦ last({l}, {I}) ¦ sum_list({l}, {I}) ¦ max_list({l}, {I})
min_list({l}, {I}) ¦ nth0({I}, {l}, {I}) ¦ nth1({I}, {l}, {i}) ¦ nth1(2, {l}, {I}) ¦ nextto({I}, {I}, {l})
between(-1, 1, {I}) ¦ append({l}, {l}, {L}) ¦ append({l}, {l}, {L}) ¦ append({L}, {L}, {l}) ¦ append({L}, [{I}], {l})
append({l}, {L}, {l}) ¦ reverse({l}, {L}) ¦ select({I}, {l}, {L}) ¦ select({i}, {l}, {L}) ¦ select({i}, {L}, {l})
permutation([{i}, {i}], {L}) ¦ msort({l}, {L}) ¦ sort({l}, {L}) ¦ list_to_set({l}, {L}) ¦ delete({l}, {i}, {L})
subtract({l}, {l}, {L}) ¦ intersection({l}, {l}, {L}) ¦ union({l}, {l}, {L}) ¦ numlist(1, 2, {L}) ¦ {L} = [{i}|{l}]
[{I}|{L}] = {l} ¦ {T} = node({t}, {i}, {t}) ¦ node({T}, {I}, _) = {t} ¦ {I}-{L} = {i}-{l}
member({I}-{T}, [{i}-{t}, {i}-{t}]) ¦ msort([{t}, {t}, {t}], [{T}|_]) ¦ sort([{l}, {l}], [{L}|_])
"""
_TESTS = r"""
{i} < {i} ¦ {i} =< {i} ¦ {i} >= {i} ¦ {i} + 1 > {i} * 2 ¦ {i} =\= {i} ¦ {i} mod 2 =:= 0 ¦ {i} \= {i} ¦ dif({l}, {l})
{l} \== [] ¦ {t} \== {t} ¦ {l} \= [_] ¦ {t} \= node(nil, _, _) ¦ memberchk({i}, {l}) ¦ subset({l}, {l}) ¦ {i} == {i}
"""
PRODUCERS, TESTS = (re.split(r" ¦ |\n", text.strip()) for text in (_PRODUCERS, _TESTS))

_SHAPES = {
    "l": [["[]", "[{I}|{L}]"], ["[]", "[{I}|{L}]"], ["[{I}]", "[{I}|{L}]"], ["[]", "[_]", "[{I},{I}|{L}]"]],
    "t": [["nil", "node({T},{I},{T})"]],
    "i": [["0", "{I}"]],
}
"""The patterns by which the clauses of one predicate take its first argument apart."""


class Predicate(NamedTuple):
    name: str
    inputs: str
    outputs: str

    def template(self, first=None):
        slots = [f"{{{kind}}}" for kind in self.inputs + self.outputs.upper()]
        return f"{self.name}({', '.join([first or slots[0], *slots[1:]])})"


def literal(rng, kind, size=3):
    if kind == "i":
        return str(rng.randint(0, 3))
    if kind == "l":
        return f"[{','.join(str(rng.randint(-1, 3)) for _ in range(rng.randint(0, size + 1)))}]"
    if not size or rng.random() < 0.25:
        return "nil"
    return f"node({literal(rng, 't', size // 2)},{literal(rng, 'i')},{literal(rng, 't', size // 2)})"


class _Clause:
    def __init__(self, rng, callable_predicates):
        self.rng, self.predicates = rng, callable_predicates
        self.known = {"i": [], "l": [], "t": []}
        self.names = (f"V{number}" for number in itertools.count())

    def term(self, kind):
        known = self.known[kind]
        if known and self.rng.random() < 0.9:
            return self.rng.choice([known[-1], self.rng.choice(known)])
        return literal(self.rng, kind, 1)

    def fill(self, template):
        new = []

        def slot(match):
            if match[1].islower():
                return self.term(match[1])
            new.append((match[1].lower(), next(self.names)))
            return new[-1][1]

        text = re.sub(r"\{(\w)\}", slot, template)
        for kind, name in new:
            self.known[kind].append(name)
        return text

    def producer(self):
        if self.predicates and self.rng.random() < 0.4:
            return self.fill(self.rng.choice(self.predicates).template())
        return self.fill(self.rng.choice(PRODUCERS))

    def test(self):
        return self.fill(self.rng.choice(TESTS))

    def scoped(self, *parts):
        """Goals whose new variables nothing else may use."""
        outside = {kind: list(names) for kind, names in self.known.items()}
        goals = [part() for part in parts]
        self.known = outside
        return goals

    def goal(self):
        match self.rng.choice(["producer"] * 6 + ["test", "not", "forall", "or", "or"]):
            case "producer":
                return self.producer()
            case "test":
                return self.test()
            case "not":
                return "\\+ ({}, {})".format(*self.scoped(self.producer, self.test))
            case "forall":
                return "forall({}, {})".format(*self.scoped(self.producer, self.test))
        kind = self.rng.choice("il")
        left, right = (self.scoped(self.rng.choice([self.test, self.producer]), lambda: self.term(kind)) for _ in "lr")
        result = self.fill(f"{{{kind.upper()}}}")
        return f"({left[0]}, {result} = {left[1]} ; {right[0]}, {result} = {right[1]})"

    def result(self, kind):
        built = {"i": "{i}", "l": "[{i}|{l}]", "t": "node({t},{i},{t})"}[kind]
        return self.fill(self.rng.choice([built, f"{{{kind}}}"]))

    def text(self, predicate, shape):
        kind, rng = predicate.inputs[0], self.rng
        head = [self.fill(shape)]
        smaller, body = list(self.known[kind]), []
        head += [self.fill(f"{{{other.upper()}}}") for other in predicate.inputs[1:]]
        if kind == "i" and smaller:
            body += [f"{head[0]} > 0", f"{head[0]} < 5", f"Less is {head[0]} - 1"]
            smaller = ["Less"]
        for part in smaller:
            body += [self.goal() for _ in range(rng.choice([0, 0, 1]))]
            template = predicate.template(part)
            body.append(self.fill(template.replace("{l}", "[{i}|{l}]") if rng.random() < 0.4 else template))
        body += [self.goal() for _ in range(rng.choice([0, 1, 1, 2] if smaller else [0, 0, 0, 1]))]
        head += map(self.result, predicate.outputs)
        return f"{predicate.name}({', '.join(head)}){' :- ' * bool(body)}{', '.join(body)}."


class ListProgram(NamedTuple):
    text: str
    goals: list
    """Each has a result in the variable `Out`."""


def list_program(rng, prefix):
    predicates, clauses, goals = [], [], []
    for number in range(rng.randint(1, 3)):
        inputs = rng.choice("lllti") + "".join(rng.choices("iill", k=rng.choice([0, 1, 1, 2])))
        predicate = Predicate(
            f"{prefix}_{number}", inputs, "".join(rng.choices("iillt", k=rng.choice([0, 1, 1, 1, 2])))
        )
        shapes = rng.choice(_SHAPES[inputs[0]])
        clauses += [
            _Clause(rng, predicates).text(predicate, shape) for shape in shapes + shapes[-1:] * rng.randint(0, 1)
        ]
        predicates.append(predicate)
    for predicate in [predicates[-1], rng.choice(predicates)]:
        first, *others = (literal(rng, kind) for kind in predicate.inputs)
        results = [f"R{position}" for position in range(len(predicate.outputs))]
        choices = ",".join([first, *(literal(rng, predicate.inputs[0]) for _ in range(rng.choice([0, 2])))])
        call = f"{predicate.name}({', '.join(['In', *others, *results])})"
        goals.append(f"member(In, [{choices}]), {call}, Out = [{','.join(['In', *results])}]")
    return ListProgram("\n".join(clauses), goals)
