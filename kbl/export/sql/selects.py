"""One flat rule as one SELECT."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from sqlglot import exp

from kbl.analysis.core import Absent, Apply, Arg, Goal, Match, Reduce, Same
from kbl.export.refusals import Inexpressible
from kbl.export.sql import values
from kbl.export.sql.dialects import Dialect
from kbl.export.sql.values import Kind, Typed
from kbl.logic.builtins import ONE_OF
from kbl.logic.formulas import Pred
from kbl.logic.terms import ANY, Var

_MOST_BRANCHES = 100
"""SQLite takes 500 in one UNION, and the other parsers nest them."""
_MOST_NODES = 10_000
"""Powers and divisions repeat their operands, so a formula can double with each."""


class Source(NamedTuple):
    """A table or view, as a rule reads it."""

    name: str
    columns: Sequence[str]
    kinds: Sequence[Kind]
    is_table: bool = False
    """Whether rows with a NULL in `columns` are to be passed over."""
    keyed: bool = False
    empty: Sequence[str] = ()


class Select:
    def __init__(self, dialect: Dialect, source_of: Callable[[Pred], Source], goals: Iterable[Goal]) -> None:
        """`goals` are in an order in which they can run."""
        self._dialect, self._source_of = dialect, source_of
        self._values: dict[Var, Typed] = {}
        self._joins: list[exp.Join] = []
        self._where: list[exp.Expr] = []
        self._rows: dict[tuple[str, Arg], str] = {}
        """The alias of each row of an attribute table, so that all its cells are read in one pass."""
        self._aliases = 0
        for goal in goals:
            self._add(goal)

    def value(self, arg: Arg) -> Typed:
        return self._values[arg] if type(arg) is Var else values.constant(arg, self._dialect)

    def giving(self, columns: list[exp.Expr]) -> exp.Select:
        query = exp.Select(expressions=columns or [exp.Literal.number(1)])
        joins, where = self._joins, self._where
        if joins and joins[0].side:
            joins = [exp.Join(this=exp.select("1").subquery("one")), *joins]
        if joins:
            query.set("from_", exp.From(this=joins[0].this))
            query.set("joins", joins[1:])
            where = [*filter(None, [joins[0].args.get("on")]), *where]
        return query.where(*dict.fromkeys(where), copy=False) if where else query

    def _add(self, goal: Goal) -> None:
        match goal:
            case Match():
                self._match(self._source_of(goal.pred), goal.args)
            case Absent():
                self._absent(self._source_of(goal.pred), goal.args)
            case Same():
                given, other = goal.args if self._is_known(goal.args[0]) else goal.args[::-1]
                self._where += self._unify(other, self.value(given))
            case Reduce():
                self._aggregate(goal)
            case Apply() if goal.builtin is ONE_OF:
                self._one_of(goal.result, list(map(self.value, goal.args)))
            case Apply() if goal.result is None:
                self._where.append(values.condition(goal, list(map(self.value, goal.args)), self._dialect))
            case Apply():
                value = values.function(goal, list(map(self.value, goal.args)), self._dialect)
                if next(islice(value.tree.walk(), _MOST_NODES, None), None):
                    raise Inexpressible("arithmetic nested so deeply", "conclude a part of it in a rule of its own")
                self._where += self._unify(goal.result, value)
            case _:
                raise Inexpressible("lists and compound terms")

    def _is_known(self, arg: Arg) -> bool:
        return type(arg) is not Var or arg in self._values

    def _unify(self, arg: Arg, value: Typed) -> list[exp.Expr]:
        if self._is_known(arg):
            return [values.equal(value, self.value(arg))]
        self._values[arg] = value
        return []

    def _alias(self) -> str:
        self._aliases += 1
        return f"t{self._aliases}"

    def _table(self, source: Source, alias: str) -> exp.Table:
        return exp.Table(
            this=self._dialect.identifier(source.name), alias=exp.TableAlias(this=exp.to_identifier(alias))
        )

    def _cell(self, alias: str, column: str, kind: Kind = values.NOTHING) -> Typed:
        if kind is Kind.NULL:  # a column of nothing but NULL has no type to compare with
            return values.constant(ANY, self._dialect)
        return Typed(exp.Column(this=self._dialect.identifier(column), table=exp.to_identifier(alias)), kind)

    def _conditions(self, source: Source, alias: str, args: Sequence[Arg], skip: int = 0) -> list[exp.Expr]:
        found = [values.is_null(self._cell(alias, column)) for column in source.empty]
        for position in range(skip, len(args)):
            arg, cell = args[position], self._cell(alias, source.columns[position], source.kinds[position])
            equal = [] if arg is None else self._unify(arg, cell)
            needs_filling = source.is_table and (not equal or self.value(arg).kind is Kind.NULL)
            found += [*equal, *([values.is_filled(cell)] if needs_filling and (position or not source.keyed) else [])]
        return found

    def _join(self, relation: exp.Expr, conditions: list[exp.Expr], side: str | None = None) -> None:
        on = exp.and_(*conditions, copy=False) if conditions else None
        self._joins.append(exp.Join(this=relation, on=on, side=side, kind=None if on else "CROSS"))

    def _match(self, source: Source, args: Sequence[Arg]) -> None:
        if source.keyed and (alias := self._rows.get((source.name, args[0]))):
            self._where += self._conditions(source, alias, args, skip=1)
            return
        alias = self._alias()
        if source.keyed:
            self._rows[source.name, args[0]] = alias
        self._join(self._table(source, alias), self._conditions(source, alias, args))

    def _absent(self, source: Source, args: Sequence[Arg]) -> None:
        if (
            source.is_table
            and source.keyed
            and args[1:] == (None,)
            and (alias := self._rows.get((source.name, args[0])))
        ):
            self._where.append(values.is_null(self._cell(alias, source.columns[1])))
            return
        alias = self._alias()
        found = exp.select("1").from_(self._table(source, alias), copy=False)
        self._where.append(
            exp.Not(this=exp.Exists(this=found.where(*self._conditions(source, alias, args), copy=False)))
        )

    def _one_of(self, result: Arg, choices: list[Typed]) -> None:
        if not self._is_known(result):
            alias, kind = self._alias(), values.common_kind(choice.kind for choice in choices)
            rows = [exp.select(choice.sql.as_("choice", quoted=True)) for choice in choices]
            self._join(union(rows).subquery(alias, copy=False), [])
            self._values[result] = self._cell(alias, "choice", kind)
            return
        value = self.value(result)
        values.common_kind([value.kind, *(choice.kind for choice in choices)])
        listed = [choice.sql for choice in choices if choice.constant is not ANY]
        ways = [value.sql.isin(*listed) if listed[1:] else value.sql.eq(listed[0])] if listed else []
        self._where.append(exp.or_(*ways, *([values.is_null(value)] if len(listed) < len(choices) else []), copy=False))

    def _aggregate(self, goal: Reduce) -> None:
        source, name, size, dialect = self._source_of(goal.pred), goal.builtin.name, len(goal.args), self._dialect
        if name == "mean":
            raise Inexpressible.builtin(goal)
        inner, outer = self._alias(), self._alias()
        item = self._cell(inner, source.columns[-1], source.kinds[-1])
        kind = {"count": Kind.INTEGER}.get(name) or item.kind & ~Kind.NULL
        if name == "sum":
            kind = values.numeric_kind([item], dialect) | Kind.INTEGER
        term = exp.Star() if name == "count" else values.in_kbl_order(item, kind, dialect)
        group = [self._cell(inner, column).sql for column in source.columns[:size]]
        total = exp.Anonymous(this=name.upper(), expressions=[term]).as_("result", quoted=True)
        query = exp.select(*group, total).from_(self._table(source, inner), copy=False).group_by(*group, copy=False)
        linked = self._conditions(source, outer, goal.args)
        self._join(query.subquery(outer, copy=False), linked, "LEFT" if linked else None)
        result = self._cell(outer, "result", kind)
        if name in ("count", "sum"):
            result = replace(result, tree=exp.Coalesce(this=result.sql, expressions=[exp.Literal.number(0)]))
        else:
            self._where.append(values.is_filled(result))
        self._where += self._unify(goal.result, values.checked(result.tree, kind, dialect) if name == "sum" else result)


def union(queries: Sequence[exp.Query]) -> exp.Query:
    if len(queries) > _MOST_BRANCHES:
        parts = [union(queries[i : i + _MOST_BRANCHES]) for i in range(0, len(queries), _MOST_BRANCHES)]
        return union([exp.select("*").from_(part.subquery("part", copy=False), copy=False) for part in parts])
    return exp.union(*queries, copy=False) if len(queries) > 1 else queries[0]
