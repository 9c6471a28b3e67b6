"""Runs a plan on chunks of bindings, each a column of codes for every variable that is still needed."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import chain, compress, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np

from kbl.analysis.core import Absent, Apply, Arg, Build, Goal, Match, Reduce, Same
from kbl.engine.budget import Budget
from kbl.engine.codebook import Codebook
from kbl.engine.columns.coding import approximate, approximations, decode, encode
from kbl.engine.columns.index import CHUNK, expand
from kbl.engine.columns.keys import Array, distinct_rows
from kbl.engine.columns.relation import ColumnSet
from kbl.engine.planner import Plan
from kbl.engine.relations import Positions
from kbl.logic.builtins import AGGREGATES, COMPARISONS, negated
from kbl.logic.formulas import Pred
from kbl.logic.terms import Compound, Var

# Equal values have equal codes.
_ON_CODES = {
    COMPARISONS["≠"]: np.not_equal,
    negated(COMPARISONS["="]): np.not_equal,
    negated(COMPARISONS["≠"]): np.equal,
}


class Frame(NamedTuple):
    size: int
    columns: dict[Var, Array]

    def taking(self, rows: Array | None, live: Container[Var]) -> Frame:
        """These rows, or all for None, of the variables that are still needed."""
        kept = {
            var: column if rows is None else column.take(rows) for var, column in self.columns.items() if var in live
        }
        return Frame(self.size if rows is None else len(rows), kept)

    def keeping(self, mask: Array, live: set[Var]) -> Frame:
        return self.taking(None if mask.all() else np.flatnonzero(mask), live)


class PlanRun:
    """`parts` gives a predicate's rows, as one or more disjoint relations."""

    def __init__(
        self, plan: Plan, parts: Callable[[Pred], Sequence[ColumnSet]], book: Codebook, budget: Budget
    ) -> None:
        self._budget = budget
        self.rule, self._plan, self._parts, self._book = plan.rule, plan, parts, book
        self._live = [
            {arg for arg in plan.rule.args if type(arg) is Var}.union(*(goal.variables for goal in plan.goals[number:]))
            for number in range(1, len(plan.goals) + 1)
        ]
        self._repeating = {
            number
            for number, goal in enumerate(plan.goals)
            if not goal.variables <= self._live[number] and any(type(g) is Match for g in plan.goals[number + 1 :])
        }
        self._crossings: set[int] = set()
        bound: set[Var] = set()
        for number, (goal, following) in enumerate(pairwise(plan.goals)):
            new = goal.variables - bound
            joins = type(goal) is type(following) is Match and number - 1 not in self._crossings
            if (
                joins
                and new
                and new == following.variables - bound
                and new not in (goal.variables, following.variables)
            ):
                self._crossings.add(number)
            bound |= new

    def starts(self, delta: ColumnSet | None) -> Iterable[Frame]:
        """The bindings after the first goal, in chunks that can be finished independently."""
        return self._through(0, [Frame(1, {})], delta) if self._plan.goals else [Frame(1, {})]

    def conclusions(self, start: Frame) -> Iterator[list[Array]]:
        frames: Iterable[Frame] = [start]
        for number in range(1, len(self._plan.goals)):
            if number in self._crossings:
                frames = self._from_the_smaller_side(number, frames)
            elif number - 1 not in self._crossings:
                frames = self._through(number, frames, None)
        for frame in frames:
            yield [self._column(frame, arg) for arg in self._plan.rule.args or (0,)]

    def _through(self, number: int, frames: Iterable[Frame], delta: ColumnSet | None) -> Iterator[Frame]:
        for frame in frames:
            self._budget.afford(0, self.rule)
            for result in self._goal(self._plan.goals[number], frame, self._live[number], delta):
                if result.size:
                    yield self._thinned(number, result) if number in self._repeating and result.size > 256 else result

    def _from_the_smaller_side(self, number: int, frames: Iterable[Frame]) -> Iterator[Frame]:
        """Two goals must agree on a new variable. Each binding lists the goal with fewer rows and checks the other.

        This keeps the hubs of a skewed graph from making a cyclic join quadratic.
        """
        pair: list[Any] = list(self._plan.goals[number : number + 2])
        live = self._live[number + 1].union(*(goal.variables for goal in pair))
        for frame in frames:
            first_is_smaller = self._counts(pair[0], frame) <= self._counts(pair[1], frame)
            for (listed, checked), mask in [(pair, first_is_smaller), (pair[::-1], ~first_is_smaller)]:
                for joined in self._goal(listed, frame.keeping(mask, live), live, None) if mask.any() else ():
                    yield from filter(_size, self._goal(checked, joined, self._live[number + 1], None))

    def _thinned(self, number: int, frame: Frame) -> Frame:
        """Without the repeats that dropping a variable leaves, for as long as looking for them pays."""
        if not frame.columns:
            return Frame(1, {})
        rows = ColumnSet.of_repeating(len(frame.columns), list(frame.columns.values()), self._book)
        if len(rows) > 0.7 * frame.size:
            self._repeating.discard(number)
        return Frame(len(rows), dict(zip(frame.columns, rows.columns, strict=True)))

    def _column(self, frame: Frame, arg: Arg) -> Array:
        return frame.columns[arg] if type(arg) is Var else np.full(frame.size, self._book.code(arg), dtype=np.int32)

    def _goal(self, goal: Goal, frame: Frame, live: set[Var], delta: ColumnSet | None) -> Iterable[Frame]:
        match goal:
            case Match():
                return self._join(goal, self._parts(goal.pred) if delta is None else [delta], frame, live)
            case Absent():
                return [frame.keeping(self._counts(goal, frame) == 0, live)]
            case Same():
                given, other = goal.args if _is_bound(goal.args[0], frame) else goal.args[::-1]
                return [self._bind(frame, [other], [self._column(frame, given)], live)]
            case Build() if _is_bound(goal.result, frame):
                return self._take_apart(goal, frame, live)
            case Build():
                results, numbers = self._for_each_distinct(lambda *args: Compound(goal.name, args), goal.args, frame)
                return self._bind_results(goal, results, numbers, frame, live)
            case Apply():
                return self._apply(goal, frame, live)
        return self._reduce(goal, frame, live)

    def _selected(self, goal: Match | Absent | Reduce, parts: Sequence[ColumnSet]) -> list[ColumnSet]:
        """The rows that agree with the goal's constants and with its repeated variables."""
        args = list(enumerate(goal.args))
        constants = tuple((i, self._book.code(arg)) for i, arg in args if type(arg) is not Var and arg is not None)
        repeats = tuple((goal.args.index(arg), i) for i, arg in args if type(arg) is Var and goal.args.index(arg) < i)
        return [selected for part in parts if len(part) and len(selected := part.where(constants, repeats))]

    @staticmethod
    def _keys(goal: Goal, frame: Frame) -> tuple[Positions, list[Array]]:
        shared = {goal.args.index(var): column for var, column in frame.columns.items() if var in goal.args}
        return tuple(sorted(shared)), [shared[position] for position in sorted(shared)]

    def _counts(self, goal: Match | Absent, frame: Frame, parts: Sequence[ColumnSet] = ()) -> Array:
        """How many rows agree with each binding."""
        positions, keys = self._keys(goal, frame)
        counts = np.zeros(frame.size, dtype=np.int32)
        for part in self._selected(goal, parts or self._parts(goal.pred)):
            counts += part.by_key(positions).counts(keys) if positions else len(part)
        return counts

    def _join(self, goal: Match, parts: Sequence[ColumnSet], frame: Frame, live: set[Var]) -> Iterator[Frame]:
        new = {var: goal.args.index(var) for var in goal.variables if var in live and var not in frame.columns}
        if not new:
            yield frame.keeping(self._counts(goal, frame, parts) > 0, live)
            return
        positions, keys = self._keys(goal, frame)
        for part in self._selected(goal, parts):
            if positions:
                index = part.by_key(positions)
                columns = {var: index.in_key_order(i, part.columns[i]) for var, i in new.items()}
                pairs = index.pairs(keys)
            else:
                columns = {var: part.columns[position] for var, position in new.items()}
                if not any(var in live for var in frame.columns):
                    for start in range(0, len(part), CHUNK):
                        chunk = {var: column[start : start + CHUNK] for var, column in columns.items()}
                        yield Frame(min(CHUNK, len(part) - start), chunk)
                    continue
                pairs = expand(np.zeros(frame.size, dtype=np.int64), np.full(frame.size, len(part)))
            for left, right in pairs:
                joined = frame.taking(left, live)
                joined.columns.update((var, column.take(right)) for var, column in columns.items())
                yield joined

    def _bind(self, frame: Frame, args: Sequence[Arg], columns: Sequence[Array], live: set[Var]) -> Frame:
        """Give each argument its column, or, where it has a value already, keep the rows that agree."""
        frame, agree = Frame(frame.size, dict(frame.columns)), np.ones(frame.size, dtype=bool)
        for arg, column in zip(args, columns, strict=True):
            if _is_bound(arg, frame):
                agree &= self._column(frame, arg) == column
            else:
                frame.columns[arg] = column
        return frame.keeping(agree, live)

    def _for_each_distinct(self, run: Callable[..., Any], args: Sequence[Arg], frame: Frame) -> tuple[list[Any], Array]:
        """Call a built-in once for each different set of arguments. Gives its results, and each row's among them."""
        varying = list(dict.fromkeys(arg for arg in args if type(arg) is Var))
        if not varying:
            return [run(*args)], np.zeros(frame.size, dtype=np.int32)
        distinct, numbers = distinct_rows([frame.columns[var] for var in varying])
        values = {var: decode(column, self._book) for var, column in zip(varying, distinct, strict=True)}
        return list(map(run, *(values[arg] if type(arg) is Var else repeat(arg) for arg in args))), numbers

    def _apply(self, goal: Apply, frame: Frame, live: set[Var]) -> Iterable[Frame]:
        run = goal.builtin.run
        if goal.builtin in _ON_CODES:
            return [frame.keeping(_ON_CODES[goal.builtin](*(self._column(frame, arg) for arg in goal.args)), live)]
        if goal.builtin.ordering and goal.variables:
            return [frame.keeping(self._ordered(goal, goal.builtin.ordering, frame), live)]
        if goal.builtin.kind == "test":
            return [self._test(run, goal.args, frame, live)]
        if goal.builtin.kind == "generator" and _is_bound(goal.result, frame):
            return [self._test(lambda result, *args: result in run(*args), (goal.result, *goal.args), frame, live)]
        results, numbers = self._for_each_distinct(run, goal.args, frame)
        if goal.builtin.kind == "function":
            return self._bind_results(goal, results, numbers, frame, live)
        counts = np.fromiter(map(len, results), np.int64, len(results))
        codes = encode(list(chain.from_iterable(results)), self._book)
        pairs = expand((np.cumsum(counts) - counts).take(numbers), counts.take(numbers))
        return (self._bind(frame.taking(left, live), [goal.result], [codes.take(right)], live) for left, right in pairs)

    def _ordered(self, goal: Apply, ordering: Callable[[Any, Any], Any], frame: Frame) -> Array:
        """Approximations decide where they differ; ties and text go to the built-in itself."""
        left, right = (
            approximations(frame.columns[arg], self._book) if type(arg) is Var else approximate(arg)
            for arg in goal.args
        )
        holds: Array = ordering(left, right)
        if len(unsure := np.flatnonzero(holds == ordering(right, left))):
            results, numbers = self._for_each_distinct(
                goal.builtin.run, goal.args, frame.taking(unsure, goal.variables)
            )
            holds[unsure] = np.array(results, dtype=bool).take(numbers)
        return holds

    def _test(self, run: Callable[..., Any], args: Sequence[Arg], frame: Frame, live: set[Var]) -> Frame:
        results, numbers = self._for_each_distinct(run, args, frame)
        return frame.keeping(np.array(results, dtype=bool).take(numbers), live)

    def _bind_results(
        self, goal: Apply | Build | Reduce, results: list[Any], numbers: Array, frame: Frame, live: set[Var]
    ) -> list[Frame]:
        rows = [None if result is None else (result,) for result in results]
        return self._bind_rows([goal.result], rows, numbers, frame, live)

    def _take_apart(self, goal: Build, frame: Frame, live: set[Var]) -> list[Frame]:
        def parts(whole: Any) -> Any:
            fits = type(whole) is Compound and whole.name == goal.name and len(whole.args) == len(goal.args)
            return whole.args if fits else None

        return self._bind_rows(goal.args, *self._for_each_distinct(parts, [goal.result], frame), frame, live)

    def _bind_rows(
        self, args: Sequence[Arg], rows: list[Any], numbers: Array, frame: Frame, live: set[Var]
    ) -> list[Frame]:
        """Bind `args` to the row that each binding has in `rows`, dropping the bindings whose row is None."""
        found = np.fromiter(map(bool, rows), bool, len(rows))
        if not found.all():
            mask = found.take(numbers)
            frame, numbers = (
                frame.keeping(mask, set(frame.columns)),
                (np.cumsum(found) - 1).take(numbers.compress(mask)),
            )
        if not frame.size:
            return []
        columns = [encode(values, self._book).take(numbers) for values in zip(*compress(rows, rows), strict=True)]
        return [self._bind(frame, args, columns, live)]

    def _reduce(self, goal: Reduce, frame: Frame, live: set[Var]) -> list[Frame]:
        positions, keys = self._keys(goal, frame)
        groups, numbers = distinct_rows(keys) if keys else ([np.zeros(1)], np.zeros(frame.size, dtype=np.int32))
        spans = []
        for part in self._selected(goal, self._parts(goal.pred)):
            if not positions:
                spans.append((part.columns[-1], np.zeros(1, dtype=np.int64), np.array([len(part)])))
                continue
            index = part.by_key(positions)
            spans.append((index.in_key_order(part.arity - 1, part.columns[-1]), *index.spans(groups)))
        if goal.builtin is AGGREGATES["count"]:
            counts = sum((counts for _, _, counts in spans), np.zeros(len(groups[0]), dtype=np.int64))
            return [self._bind(frame, [goal.result], [counts.astype(np.int32).take(numbers)], live)]
        members: list[list[Any]] = [[] for _ in groups[0]]
        for column, starts, counts in spans:
            values = [value for _, rows in expand(starts, counts) for value in decode(column.take(rows), self._book)]
            for group, end, count in zip(members, np.cumsum(counts).tolist(), counts.tolist(), strict=True):
                group += values[end - count : end]
        return self._bind_results(goal, list(map(goal.builtin.run, members)), numbers, frame, live)


def _size(frame: Frame) -> int:
    return frame.size


def _is_bound(arg: Arg, frame: Frame) -> bool:
    return type(arg) is not Var or arg in frame.columns
