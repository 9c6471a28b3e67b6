"""The whole script: the tables that it expects, then a view for each predicate."""

from __future__ import annotations

from collections.abc import Iterator

from sqlglot import ErrorLevel, exp

from kbl.analysis.core import Apply, Reduce
from kbl.analysis.graph import callees, upstream
from kbl.export.flat import flatten
from kbl.export.names import as_written, comment
from kbl.export.program import FlatProgram
from kbl.export.refusals import ExportError, Inexpressible, translating
from kbl.export.sql.dialects import DIALECTS, Dialect
from kbl.export.sql.tables import Layout, Table, numbered_columns
from kbl.export.sql.values import Kind
from kbl.export.sql.views import Views
from kbl.export.supply import self_supplied
from kbl.logic.formulas import Pred
from kbl.store.state import State

_TYPES = {Kind.TEXT: " TEXT", Kind.INTEGER: " BIGINT", Kind.DECIMAL: " DECIMAL", Kind.NUMBER: " DECIMAL"}
_EXACT_SPARK = "SET spark.sql.ansi.enabled = true;\nSET spark.sql.decimalOperations.allowPrecisionLoss = false;"


def to_sql(state: State, dialect_name: str) -> str:
    dialect, layout = DIALECTS[dialect_name], Layout(state)
    program = self_supplied(flatten(state), layout.may_have_rows)
    views = Views(state, layout, program, dialect)
    statements, refused = _statements(program, views, dialect)
    needed = upstream(program, program.wanted)
    if errors := [error for pred, error in refused.items() if pred in needed]:
        raise ExportError(*dict.fromkeys(diagnostic for error in errors for diagnostic in error.diagnostics))
    used = upstream(
        program, [*program.wanted, *(pred for pred in program.reports if pred not in refused)], views.in_place
    )
    notes = [
        f"Exported by kbl for {dialect.title}. The view p holds what is certain.",
        "Where there is a p_unknown it holds the undecided answers, with NULL for any value.",
        *(
            f"{views.names[pred]} lists contradictions: the answers hold only while it is empty."
            for pred in program.reports
            if pred.role == "/clash" and pred not in refused
        ),
        *(
            f"There is no {views.names[pred]}: {refused[pred].diagnostics[0].message}"
            for pred in program.reports
            if pred in refused
        ),
        *_expected_tables(layout, program, views, dialect),
    ]
    computes = any(
        isinstance(goal, Apply | Reduce) and goal.builtin.kind == "function"
        for pred in used
        for rule in program.rules(pred)
        for goal in rule.body
    )
    settings = [_EXACT_SPARK] if computes and dialect.name == "spark" else []
    return (
        "\n\n".join(
            ["\n".join(map(_comment, notes)), *settings, *(text for pred, text in statements.items() if pred in used)]
        )
        + "\n"
    )


def _comment(text: str) -> str:
    """Spark substitutes `${…}` in comments too, and continues one after a backslash."""
    return comment("--", text.replace("${", "$ {")).rstrip("\\")


def _statements(
    program: FlatProgram, views: Views, dialect: Dialect
) -> tuple[dict[Pred, str], dict[Pred, ExportError]]:
    """Callees first; and why each of the other predicates has none."""
    statements: dict[Pred, str] = {}
    refused: dict[Pred, ExportError] = {}
    unfolded: dict[Pred, int] = {}
    for preds in program.components():
        rules = [rule for pred in preds for rule in program.rules(pred)]
        if below := [refused[callee] for callee in callees(rules) if callee in refused]:
            refused.update(dict.fromkeys(preds, below[0]))
            continue
        on_cycle = [rule for rule in rules if rule.source and set(preds).intersection(callees([rule]))]
        try:
            with translating(dialect.title, next((rule.source for rule in [*on_cycle, *rules] if rule.source), None)):
                if len(preds) > 1:
                    raise Inexpressible("mutual recursion", "let one predicate call only itself")
                called = [goal.pred for rule in rules for goal in rule.readings if goal.pred not in preds]
                unfolded[preds[0]] = 0 if preds[0] in views.in_place else 1 + sum(map(unfolded.__getitem__, called))
                if unfolded[preds[0]] > dialect.most_unfolded:
                    hint = "export the lower rules alone, store their views as tables, and declare those @input"
                    raise Inexpressible(f"a query that unfolds into more than {dialect.most_unfolded:,} views", hint)
                if query := views.query(pred := preds[0]):
                    quoted = [_comment(as_written(rule.source)) for rule in rules if rule.source]
                    statements[pred] = "\n".join(
                        [*dict.fromkeys(quoted), _view(pred, views.names[pred], query, dialect)]
                    )
        except ExportError as error:
            refused.update(dict.fromkeys(preds, error))
    return statements, refused


def _view(pred: Pred, name: str, query: exp.Query, dialect: Dialect) -> str:
    columns = ", ".join(numbered_columns(pred.arity)) or "holds"
    kind = "TEMPORARY VIEW" if dialect.name == "spark" else "VIEW"  # only a temporary view may read a data frame
    body = query.sql(dialect.name, copy=False, pretty=True, max_text_width=100, unsupported_level=ErrorLevel.RAISE)
    return f"CREATE {kind} {dialect.identifier(name).sql(dialect.name)} ({columns}) AS\n{body};"


def _expected_tables(layout: Layout, program: FlatProgram, views: Views, dialect: Dialect) -> Iterator[str]:
    columns: dict[Table, dict[str, str]] = {}
    for pred, source in views.sources.items():
        for reading in [] if pred in program.derived else layout.readings(pred):
            own = columns.setdefault(reading.table, {})
            for column, kind in zip(reading.columns, source.kinds, strict=True):
                own[column] = own.get(column) or _TYPES.get(kind, "")
    if columns:
        yield "It reads these tables. Decimals belong in DECIMAL columns, since floating point is not exact."
    for table, own in columns.items():
        if len({name if dialect.name == "postgres" else name.lower() for name in own}) < len(own):
            message = f"{dialect.title} cannot tell apart the columns of {table.pred.name} that differ only in case"
            raise ExportError.of("not-exportable", message, hint="rename one of them")
        listed = ", ".join(dialect.identifier(name).sql(dialect.name) + kind for name, kind in own.items())
        key = ": one row for each value of the first column; NULL is an empty cell" if table.keyed else ""
        yield f"  {dialect.identifier(views.tables[table]).sql(dialect.name)} ({listed}){key}"
