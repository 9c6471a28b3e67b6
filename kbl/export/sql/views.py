"""One predicate as one view."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from sqlglot import exp

from kbl.analysis.core import CoreRule, Match, placeholders, storage_key
from kbl.analysis.graph import invents
from kbl.analysis.modes import Modes
from kbl.export.flat import facts_of
from kbl.export.goals import in_order
from kbl.export.names import by_seniority, stem_of, unused
from kbl.export.program import FlatProgram
from kbl.export.refusals import Inexpressible, translating
from kbl.export.sql.dialects import Dialect
from kbl.export.sql.selects import Select, Source, union
from kbl.export.sql.tables import Layout, Reading, numbered_columns
from kbl.export.sql.values import KINDS, NOTHING, Kind, Typed, common_kind, constant
from kbl.logic.formulas import Pred
from kbl.logic.values import sorted_rows
from kbl.store.state import State

_DECLARED = {"number": Kind.UNSEEN, "text": Kind.TEXT, "any": Kind.UNSEEN}
_ROOM_FOR_NUMBER = 5


class Views:
    """Ask for callees before their callers."""

    def __init__(self, state: State, layout: Layout, program: FlatProgram, dialect: Dialect) -> None:
        self._state, self._layout, self._program, self._dialect = state, layout, program, dialect
        self._modes = Modes(program)
        preds = [pred for component in program.components() for pred in component]
        self.in_place = {pred: reading for pred in preds if (reading := layout.in_place(pred, program))}
        taken: set[Hashable] = set()
        tables = dict.fromkeys(reading.table for pred in preds for reading in layout.readings(pred))
        concluded = {table for table in tables if table.pred in program.wanted and not table.keyed}
        self.tables = {
            table: unused(table.pred.name + "_stated" * (table in concluded), taken, str.casefold) for table in tables
        }
        self.names = {
            pred: unused(self._allowed(stem_of(pred, program)), taken, str.casefold)
            for pred in by_seniority(preds)
            if pred not in self.in_place
        }
        self.sources: dict[Pred, Source] = {}

    def _allowed(self, name: str) -> str:
        name = f"_{name}" if name.lower().startswith("sqlite_") or not name else name.replace("${", "$_{")
        return name.encode()[: self._dialect.name_bytes - _ROOM_FOR_NUMBER].decode(errors="ignore")

    def query(self, pred: Pred) -> exp.Query | None:
        """None if the predicate is read straight from a table."""
        if reading := self.in_place.get(pred):
            self.sources[pred] = self._table_source(pred, reading)
            return None
        self.sources[pred] = Source(self.names[pred], numbered_columns(pred.arity), [NOTHING] * pred.arity)
        return self._derived(pred) if pred in self._program.derived else self._stored(pred)

    def stored_kinds(self, pred: Pred) -> list[Kind]:
        """As the facts at hand suggest."""
        facts, kinds = facts_of(self._state, pred), []
        for position in range(pred.arity):
            kind = NOTHING
            for row in {type(row[position]): row for row in facts}.values():
                try:
                    kind = common_kind(
                        [kind, KINDS.get(type(row[position])) or constant(row[position], self._dialect).kind]
                    )
                except Inexpressible as lack:
                    raise lack.in_fact(self._dialect.title, self._state, pred, row) from None
            kinds.append(kind or _DECLARED[self._layout.types.get((storage_key(pred), position), "any")])
        return kinds

    def _table_source(self, pred: Pred, reading: Reading) -> Source:
        if reading.gaps_too:
            key, cell = self.stored_kinds(Pred(pred.name, 2))
            return Source(self.tables[reading.table], reading.columns, [key, cell | Kind.NULL], keyed=True)
        kinds = self.stored_kinds(reading.table.pred if pred in self._program.derived else pred)
        return Source(self.tables[reading.table], reading.columns, kinds, True, reading.table.keyed, reading.empty)

    def _stored(self, pred: Pred) -> exp.Query:
        self.sources[pred] = self.sources[pred]._replace(kinds=self.stored_kinds(pred))
        args, queries, rows = placeholders(pred.arity), [], []
        for reading in self._layout.readings(pred):
            select = Select(self._dialect, {pred: self._table_source(pred, reading)}.__getitem__, [Match(pred, args)])
            queries.append(select.giving([select.value(arg).sql for arg in args]))
        for row in sorted_rows(self._layout.written(pred)):
            try:
                rows.append(exp.Tuple(expressions=[self._dialect.literal(value) for value in row or (1,)]))
            except Inexpressible as lack:
                raise lack.in_fact(self._dialect.title, self._state, pred, row) from None
        if rows:
            facts = exp.Values(expressions=rows, alias=exp.TableAlias(this=exp.to_identifier("facts")))
            queries.append(exp.Select(expressions=[exp.Star()], from_=exp.From(this=facts)))
        return union(queries) if queries else self._nothing(pred)

    def _nothing(self, pred: Pred) -> exp.Query:
        self.sources[pred] = self.sources[pred]._replace(kinds=[Kind.NULL] * pred.arity)
        return exp.select(*[exp.Null().as_(name) for name in numbered_columns(pred.arity or 1)]).where(exp.false())

    def _derived(self, pred: Pred) -> exp.Query:
        rules = sorted(self._program.rules(pred), key=lambda rule: _calls(rule, pred))
        if not rules:
            return self._nothing(pred)
        steps = [rule for rule in rules if _calls(rule, pred)]
        while True:
            before = self.sources[pred]
            selects = [self._select(rule) for rule in rules]
            if not steps or self.sources[pred] == before:
                break
        kinds = self.sources[pred].kinds
        for rule in steps:
            with translating(self._dialect.title, rule.source):
                self._require_recursion(rule, kinds)
        queries = [
            select.giving(
                [
                    self._typed(value, kind, bool(steps)).as_(name)
                    for value, kind, name in zip(head, kinds, numbered_columns(pred.arity), strict=True)
                ]
            )
            for select, head in selects
        ]
        if steps:
            return self._recursive(pred, queries[: -len(steps)], queries[-len(steps) :])
        # PostgreSQL takes a column's type from the first two branches.
        queries.sort(key=lambda query: any(isinstance(column.unalias(), exp.Null) for column in query.selects))
        return union(queries) if len(queries) > 1 else queries[0].distinct(copy=False)

    def _select(self, rule: CoreRule) -> tuple[Select, list[Typed]]:
        """Also widens the kinds of the rule's predicate by what the rule concludes."""
        with translating(self._dialect.title, rule.source):
            select = Select(self._dialect, self.sources.__getitem__, in_order(rule.body, self._modes))
            head, source = list(map(select.value, rule.args)), self.sources[rule.head]
            kinds = [common_kind([kind, value.kind]) for kind, value in zip(source.kinds, head, strict=True)]
        self.sources[rule.head] = source._replace(kinds=kinds)
        return select, head

    def _typed(self, value: Typed, kind: Kind, recursive: bool) -> exp.Expr:
        """NULL has no type of its own, and a recursive query keeps the types of its first rows."""
        if not (recursive or value.kind is Kind.NULL) or self._dialect.name == "sqlite":
            return value.sql
        if kind & Kind.TEXT:
            typed = exp.cast(value.sql, "TEXT")
            return self._dialect.ordered(typed) if recursive else typed
        if kind & Kind.NUMBER:
            wide = {"postgres": "DECIMAL", "duckdb": "INT128"}.get(self._dialect.name) if recursive else None
            return exp.cast(value.sql, wide or "INT")
        return value.sql

    def _require_recursion(self, rule: CoreRule, kinds: Sequence[Kind]) -> None:
        if self._dialect.name == "spark":
            raise Inexpressible("recursion that ends on cyclic data", "choose another dialect")
        if _calls(rule, rule.head) > 1:
            raise Inexpressible("non-linear recursion", f"use {rule.head.name} only once in the conditions")
        computed = invents(rule, [rule.head])
        if self._dialect.name == "duckdb" and any(
            kind & Kind.DECIMAL or (kind & Kind.UNSEEN and (computed or kind & Kind.INTEGER)) for kind in kinds
        ):
            raise Inexpressible("recursion over what may be decimals", "load sample rows that hold whole numbers")

    def _recursive(self, pred: Pred, starts: Sequence[exp.Query], steps: Sequence[exp.Query]) -> exp.Query:
        name = self._dialect.identifier(self.names[pred])

        def everything() -> exp.Select:
            return exp.select("*").from_(exp.Table(this=name.copy()))

        if len(steps) > 1 and self._dialect.name != "sqlite":
            step = union(steps)
            if self._dialect.name == "postgres":  # it allows one mention of the rows so far, so they get a second name
                step = step.with_(exp.TableAlias(this=name.copy()), everything(), copy=False)
            steps = [exp.Subquery(this=step)]
        body = exp.union(union(starts), *steps, copy=False)
        return everything().with_(exp.TableAlias(this=name.copy()), body, recursive=True, copy=False)


def _calls(rule: CoreRule, pred: Pred) -> int:
    return sum(goal.pred == pred for goal in rule.readings)
