"""Runs an export on the real system. Each `run` gives, for each (name, arity) that is asked for, its set of rows."""

import json
import re
import subprocess
from decimal import Decimal
from fractions import Fraction

from kbl.export import export
from kbl.logic.terms import ANY, NIL, Compound


def exact(value):
    """One form for what the systems return."""
    if isinstance(value, Decimal | float):
        return Fraction(str(value))
    return ANY if value is None else value


def exact_rows(rows):
    return {tuple(map(exact, row)) for row in rows}


class Prolog:
    name = "prolog"
    DUMP = r"""
        :- module(dump, []).
        :- set_module(base(system)).
        :- use_module(library(http/json)).
        data(X, null) :- string(X), !.
        data(X, _{number: S}) :- rational(X, A, B), !, format(string(S), "~d/~d", [A, B]).
        data(X, _{text: Codes}) :- atom(X), !, atom_codes(X, Codes).
        data(X, _{nil: 1}) :- X == [], !.
        data(X, _{name: N, args: Ds}) :- compound_name_arguments(X, F, As), data(F, N), maplist(data, As, Ds).
        rows(Codes/Arity, Rows) :- atom_codes(Name, Codes), length(Args, Arity), Goal =.. [Name | Args],
            findall(Row, (user:Goal, maplist(data, Args, Row)), Rows).
        main :- wanted(Preds), maplist(rows, Preds, All), json_write_dict(current_output, All).
    """

    def __init__(self, program, folder):
        self.program, self.folder = program, folder

    def call(self, kb, goal, *more):
        (self.folder / "rules.pl").write_text(export(kb.state, "prolog"), encoding="utf-8")
        command = [self.program, "-q", "-f", "none", "-g", goal, "-t", "halt", *more, "rules.pl"]
        return subprocess.run(command, cwd=self.folder, input="", capture_output=True, text=True, timeout=30)

    def run(self, kb, wanted, tables=None):
        listed = ", ".join(f"{list(map(ord, name))}/{arity}" for name, arity in wanted)
        (self.folder / "dump.pl").write_text(f"{self.DUMP}\nwanted([{listed}]).\n")
        done = self.call(kb, "dump:main", "dump.pl")
        assert (done.returncode, done.stderr) == (0, "")
        found = json.loads(done.stdout)
        return {pred: {tuple(map(self.value, row)) for row in rows} for pred, rows in zip(wanted, found, strict=True)}

    def value(self, data):
        match data:
            case {"number": text}:
                return Fraction(text)
            case {"text": codes}:
                return "".join(map(chr, codes))
            case {"name": name, "args": args}:
                return Compound(self.value(name), tuple(map(whole, map(self.value, args))))
        return NIL if data else ANY


def whole(value):
    return int(value) if isinstance(value, Fraction) and value.denominator == 1 else value


class Clingo:
    name = "asp"

    def __init__(self, clingo):
        self.clingo = clingo

    def run(self, kb, wanted, tables=None):
        messages, models = [], []
        control = self.clingo.Control(["0"], logger=lambda _, message: messages.append(message))
        control.add("base", [], export(kb.state, "asp"))
        control.ground([("base", [])])
        control.solve(on_model=lambda model: models.append(model.symbols(atoms=True)))
        assert len(models) == 1, messages
        found = {pred: set() for pred in wanted}
        for atom in models[0]:
            name, row = atom.name, tuple(map(self.value, atom.arguments))
            name, row = (row[0], row[1:]) if name == "holds" else (name, row)
            found.get((name, len(row)), set()).add(row)
        return found

    def value(self, symbol):
        if symbol.type == self.clingo.SymbolType.Number:
            return symbol.number
        if symbol.type == self.clingo.SymbolType.String:
            return symbol.string
        args = tuple(map(self.value, symbol.arguments))
        return ANY if not args else Compound(symbol.name, args) if symbol.name else Compound(args[0], args[1:])


def column_type(values):
    kinds = set(map(type, values))
    return "TEXT" if str in kinds else "DECIMAL(18,6)" if Decimal in kinds else "BIGINT"


class Database:
    """`tables` maps a name to its columns, each a list of values. `connect` gives an empty database."""

    def __init__(self, name, connect):
        self.name, self.connect = name, connect

    @staticmethod
    def quoted(name):
        return '"' + name.replace('"', '""') + '"'

    def run(self, kb, wanted, tables=None):
        script = export(kb.state, "sql", self.name)
        connection = self.connect()
        try:
            for name, columns in (tables or {}).items():
                self.fill(connection, name, columns)
            (connection.executescript if self.name == "sqlite" else connection.execute)(script)
            return {
                (name, arity): exact_rows(row[:arity] for row in self.select(connection, name))
                for name, arity in wanted
            }
        finally:
            connection.close()

    def select(self, connection, name):
        rows = connection.execute(f"SELECT * FROM {self.quoted(name)}").fetchall()
        assert len(rows) == len(set(rows))
        return rows

    def fill(self, connection, name, columns):
        listed = ", ".join(f"{self.quoted(column)} {column_type(values)}" for column, values in columns.items())
        connection.execute(f"CREATE TABLE {self.quoted(name)} ({listed})")
        table = self.quoted(name).replace("%", "%%" if self.name == "postgres" else "%")
        marks = ", ".join(["%s" if self.name == "postgres" else "?"] * len(columns))
        for row in zip(*columns.values(), strict=True):
            cells = [float(cell) if self.name == "sqlite" and type(cell) is Decimal else cell for cell in row]
            connection.execute(f"INSERT INTO {table} VALUES ({marks})", cells)


class Spark:
    name = "spark"

    def __init__(self, session):
        self.session = session

    @staticmethod
    def quoted(name):
        return "`" + name.replace("`", "``") + "`"

    def run(self, kb, wanted, tables=None):
        script, spark = export(kb.state, "sql", "spark"), self.session.newSession()
        for name, columns in (tables or {}).items():
            # Literals keep the work in the JVM; a data frame would start Python workers.
            cells = [(f"c{i}_{j}", cell) for j, column in enumerate(columns.values()) for i, cell in enumerate(column)]
            types = [column_type(column).replace("TEXT", "STRING") for column in columns.values()]
            count = len(cells) // len(columns)
            rows = [
                ", ".join(f"CAST({f':c{i}_{j}' if count else 'NULL'} AS {kind})" for j, kind in enumerate(types))
                for i in range(count or 1)
            ]
            listed = ", ".join(map(self.quoted, columns))
            query = f"SELECT * FROM VALUES ({'), ('.join(rows)}) AS t({listed}) LIMIT {count}"
            spark.sql(query, dict(cells)).createOrReplaceTempView(self.quoted(name))
        for statement in re.split(r"(?<=;)\n(?=\n|SET |$)", script):
            if re.sub(r"(?m)^--.*", "", statement).strip():
                spark.sql(statement)
        return {
            (name, arity): exact_rows(row[:arity] for row in spark.table(self.quoted(name)).collect())
            for name, arity in wanted
        }
