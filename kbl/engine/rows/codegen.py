"""Writes a plan as nested Python loops.

The source holds only generated names: values, predicates and built-ins are passed in. So no rule can smuggle code in.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from kbl.analysis.core import (
    Absent,
    Apply,
    Arg,
    Build,
    Goal,
    Match,
    Positions,
    Reading,
    Reduce,
    Same,
    positions_bound,
    storage_key,
)
from kbl.engine.planner import Plan
from kbl.engine.relations import EMPTY, Relation, group_into
from kbl.logic.builtins import COMPARISONS, Builtin
from kbl.logic.formulas import Pred
from kbl.logic.terms import Compound, Row, Var

Relations = Mapping[Pred, Relation]
Step = Callable[[Callable[[Row], None], Any], None]
"""Takes the function that receives each conclusion, and the new rows if the plan starts from them."""

_OPERATORS = {COMPARISONS[name]: sign for name, sign in [("<", "<"), (">", ">"), ("≤", "<="), ("≥", ">="), ("≠", "!=")]}
"""Built-ins that are defined as these Python operators."""
MAX_LOOPS = 15  # Python allows 20 nested blocks in one function


class External(NamedTuple):
    """Among the constants, a function of the embedding program. Whoever runs the code puts it under a budget."""

    run: Callable[..., Any]


@lru_cache(maxsize=2048)
def _compiled(source: str) -> Callable[..., Any]:
    namespace: dict[str, Any] = {"Compound": Compound, "EMPTY": EMPTY, "group_into": group_into}
    exec(compile(source, "<kbl rule>", "exec"), namespace)
    return namespace["entry"]  # type: ignore[no-any-return]


def _tuple(names: Iterable[str]) -> str:
    return "(" + "".join(f"{name}, " for name in names) + ")"


class _Function:
    """The source of one function, with the constants that it will be given."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self._constants: list[Any] = []
        self._names: dict[tuple[Pred, Positions | None], str] = {}

    def constant(self, value: Any) -> str:
        self._constants.append(value)
        return f"c{len(self._constants) - 1}"

    def callee(self, builtin: Builtin) -> str:
        return self.constant(External(builtin.run) if builtin.external else builtin.run)

    def define(self, key: tuple[Pred, Positions | None], expression: str) -> str:
        name = self._names[key] = f"r{len(self._names)}"
        self.lines.append(f"{name} = {expression}")
        return name

    def relation(self, pred: Pred) -> str:
        return self._names.get((pred, None)) or self.define((pred, None), f"relations[{self.constant(pred)}]")

    def lookup(self, pred: Pred, positions: Positions) -> str:
        key = pred, positions
        return self._names.get(key) or self.define(key, f"{self.relation(pred)}.index({positions}).get")

    def compile(self) -> tuple[Callable[..., Any], list[Any]]:
        """A function of the relations and the constants, and those constants."""
        unpack = f"{_tuple(f'c{i}' for i in range(len(self._constants)))} = constants"
        return _compiled("\n ".join(["def entry(relations, constants):", unpack, *self.lines])), self._constants


class _Loops:
    """The loops of one plan. Each goal binds names, opens a loop, or skips to the next row of the innermost loop."""

    def __init__(self, plan: Plan, function: _Function, conclude: str = "add({0})") -> None:
        self._function = function
        self._names: dict[Var, str] = {}
        self._serial = self._loops = self._indent = 0
        self._calls: list[str] = []
        self.lines: list[str] = []
        for number, goal in enumerate(goals := plan.goals):
            self._later = set(plan.rule.args).union(*(later.variables for later in goals[number + 1 :]))
            self._goal(goal, plan.from_delta and number == 0)
        self._line(conclude.format(_tuple(map(self._value, plan.rule.args))))
        self.lines += reversed(self._calls)

    def _line(self, text: str) -> None:
        self.lines.append(" " * self._indent + text)

    def _fresh(self) -> str:
        self._serial += 1
        return f"v{self._serial}"

    def _loop(self, target: str, rows: str) -> None:
        if self._loops == MAX_LOOPS:
            name = self._fresh()
            self._calls.append(" " * self._indent + f"{name}()")
            self._line(f"def {name}():")
            self._loops, self._indent = 0, self._indent + 1
        self._line(f"for {target} in {rows}:")
        self._loops, self._indent = self._loops + 1, self._indent + 1

    def _skip_if(self, condition: str) -> None:
        if not self._loops:
            self._loop("_", "(0,)")
        self._line(f"if {condition}: continue")

    def _value(self, arg: Arg) -> str:
        return self._names[arg] if type(arg) is Var else self._function.constant(arg)

    def _is_bound(self, arg: Arg) -> bool:
        return type(arg) is not Var or arg in self._names

    def _bind(self, arg: Arg, name: str) -> None:
        if self._is_bound(arg):
            self._skip_if(f"{name} != {self._value(arg)}")
        else:
            self._names[arg] = name

    def _assign(self, expression: str) -> str:
        name = self._fresh()
        self._line(f"{name} = {expression}")
        return name

    def _unpack(self, args: Sequence[Arg], rows: str, known: Positions = ()) -> None:
        names = ["_" if position in known else self._fresh() for position in range(len(args))]
        self._loop(_tuple(names), rows)
        for arg, name in zip(args, names, strict=True):
            if name != "_":
                self._bind(arg, name)

    def _rows(self, goal: Reading, positions: Positions) -> str:
        if not positions:
            return self._function.relation(goal.pred)
        values = [self._value(goal.args[position]) for position in positions]
        return f"{self._function.lookup(goal.pred, positions)}({values[0] if len(values) == 1 else _tuple(values)}, ())"

    def _exists(self, goal: Reading, positions: Positions) -> str:
        if len(positions) < len(goal.args):
            return self._rows(goal, positions)
        return f"{_tuple(map(self._value, goal.args))} in {self._function.relation(goal.pred)}"

    def _goal(self, goal: Goal, from_delta: bool) -> None:
        positions = positions_bound(goal.args, self._names.keys())
        match goal:
            case Match() if from_delta:
                self._unpack(goal.args, "delta")
            case Match():
                free = [arg for arg in goal.args if not self._is_bound(arg)]
                if self._later.isdisjoint(free) and len(set(free)) == len(free):
                    self._skip_if(f"not {self._exists(goal, positions)}")
                else:
                    self._unpack(goal.args, self._rows(goal, positions), positions)
            case Absent():
                self._skip_if(self._exists(goal, positions))
            case Same():
                given, other = goal.args if 0 in positions else goal.args[::-1]
                self._bind(other, self._value(given))
            case Build() if self._is_bound(goal.result):
                whole, name = self._value(goal.result), self._function.constant(goal.name)
                self._skip_if(f"type({whole}) is not Compound or {whole}.name != {name}")
                self._skip_if(f"len({whole}.args) != {len(goal.args)}")
                self._unpack(goal.args, f"({whole}.args,)")
            case Build():
                parts = _tuple(map(self._value, goal.args))
                self._bind(goal.result, self._assign(f"Compound({self._function.constant(goal.name)}, {parts})"))
            case Apply() if goal.builtin in _OPERATORS:
                self._skip_if(f"not {_OPERATORS[goal.builtin].join(map(self._value, goal.args))}")
            case Apply():
                self._apply(goal, f"{self._function.callee(goal.builtin)}{_tuple(map(self._value, goal.args))}")
            case Reduce():
                self._reduce(goal, positions)

    def _apply(self, goal: Apply | Reduce, call: str) -> None:
        if goal.builtin.kind == "test":
            self._skip_if(f"not {call}")
        elif goal.builtin.kind == "function":
            self._skip_if(f"{(result := self._assign(call))} is None")
            self._bind(goal.result, result)
        elif self._is_bound(goal.result):
            self._skip_if(f"{self._value(goal.result)} not in {call}")
        else:
            self._loop(result := self._fresh(), call)
            self._bind(goal.result, result)

    def _reduce(self, goal: Reduce, positions: Positions) -> None:
        known, group = self._fresh(), _tuple(map(self._value, goal.args))
        self.lines.insert(0, f"{known} = {{}}")
        total = f"{self._function.constant(goal.builtin.run)}([row[-1] for row in {self._rows(goal, positions)}])"
        self._line(f"if {group} not in {known}: {known}[{group}] = {total}")
        self._apply(goal, f"{known}[{group}]")


def compile_plan(plan: Plan) -> tuple[Callable[..., Step], list[Any]]:
    function = _Function()
    loops = _Loops(plan, function).lines
    function.lines += ["def step(add, delta):", *(f" {line}" for line in loops), "return step"]
    return function.compile()


class _Sequence(_Function):
    """Reads stored facts directly, and keeps what it derives in plain sets."""

    def relation(self, pred: Pred) -> str:
        key = pred, None
        return self._names.get(key) or self.define(key, f"relations.get({self.constant(storage_key(pred))}, EMPTY)")

    def lookup(self, pred: Pred, positions: Positions) -> str:
        key = pred, positions
        if key not in self._names:
            rows, row_key = self.relation(pred), ", ".join(f"row[{position}]" for position in positions)
            self.lines.append(f"if len({rows}) == 1: (row,) = {rows}; groups = {{({row_key}): (row,)}}")
            self.lines.append(f"else: groups = group_into({{}}, {rows}, {positions})")
            self.define(key, "groups.get")
        return self._names[key]


def compile_sequence(stages: Sequence[tuple[Pred, Sequence[Plan]]]) -> Callable[[Any], tuple[Collection[Row], ...]]:
    """Many predicates without recursion in one function, which takes the stored facts and gives their rows in order."""
    function = _Sequence()
    for pred, plans in stages:
        rows = function.define((pred, None), "()")  # most stay empty, and never need a set
        for plan in plans:
            loops = _Loops(plan, function, f"({rows} or ({rows} := set())).add({{0}})").lines
            function.lines += loops
    function.lines.append(f"return {_tuple(function.relation(pred) for pred, _ in stages)}")
    entry, constants = function.compile()
    return partial(entry, constants=tuple(constants))
