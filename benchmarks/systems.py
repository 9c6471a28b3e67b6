"""Writes a workload for each system, and gives the command that prints its answer."""

import re
import sys
from pathlib import Path

_CLINGO = """import clingo, sys
control = clingo.Control(["--warn=none"])
control.load(sys.argv[1])
control.ground([("base", [])])
before = len(control.symbolic_atoms)
control.ground([("answer", [])])
print(len(control.symbolic_atoms) - before)
"""
_DUCKDB = "import duckdb, sys; print(duckdb.execute(open(sys.argv[1]).read()).fetchone()[0])"
_QUIET = "set enable_progress_bar = false;"


def _decimals(rules, scaled=False):
    return re.sub(r"D\((\d+)\)", lambda match: match[1] if scaled else str(int(match[1]) / 1000), rules)


def _clauses(workload, quote, scaled=False):
    def term(value):
        if isinstance(value, float):
            return str(round(value * 1000) if scaled else value)
        return (
            str(value)
            if isinstance(value, int) or value.isalnum()
            else quote + value.replace(quote, "\\" + quote) + quote
        )

    facts = workload.facts | {name: enumerate(cells) for name, cells in workload.table.items()}
    return "".join(f"{name}({','.join(map(term, row))}).\n" for name, rows in facts.items() for row in rows)


def _write(path, text):
    path.write_text(text, encoding="utf-8")
    return str(path)


def _tables(workload, folder):
    """Writes the files that kbl and DuckDB both read."""
    for name, rows in workload.facts.items():
        _write(folder / f"{name}.tsv", "".join("\t".join(map(str, row)) + "\n" for row in rows))
    if workload.table:
        rows = [
            ["id", *workload.table],
            *([n, *row] for n, row in enumerate(zip(*workload.table.values(), strict=True))),
        ]
        _write(folder / "t.csv", "".join(",".join(map(str, row)) + "\n" for row in rows))


def _goal(workload, prefix):
    return f"answer({','.join(f'{prefix}{n}' for n in range(workload.arity))})"


def kbl(workload, folder):
    if all(len(rows) < 100 for rows in workload.facts.values()) and not workload.table:
        data = _clauses(workload, "'")
    else:
        _tables(workload, folder)
        data = "".join(f'@facts {name}/{len(rows[0])} from "{name}.tsv"\n' for name, rows in workload.facts.items())
        data += '@table t from "t.csv" key id\n' * bool(workload.table)
    text = data + workload.helpers + workload.special.get("kbl", "") + _decimals(workload.rules)
    program = Path(sys.executable).with_name("kbl")
    return [str(program), "query", _write(folder / "rules.kb", text), "-q", _goal(workload, "?x"), "--count"]


def swipl(workload, folder):
    tabled = ", ".join(filter(None, [workload.tabled, f"answer/{workload.arity}"]))
    rules = (workload.helpers + workload.special.get("prolog", "") + _decimals(workload.rules)).replace("not ", "\\+ ")
    path = _write(folder / "rules.pl", f":- table {tabled}.\n" + _clauses(workload, "'") + rules)
    goal = f"aggregate_all(count, {_goal(workload, 'X')}, N), writeln(N)"
    return ["swipl", "-O", "--table-space=16g", "--stack-limit=8g", "-g", goal, "-t", "halt", path]


def clingo(workload, folder):
    """The answer is counted as the atoms that its rules add, which costs clingo nothing."""
    rules = f"{workload.helpers}{workload.special.get('asp', '')}#program answer.\n{_decimals(workload.rules, True)}"
    text = _clauses(workload, '"', scaled=True) + rules.replace("\\=", "!=")
    return [sys.executable, "-c", _CLINGO, _write(folder / "rules.lp", text)]


def duckdb(workload, folder):
    if not workload.sql:
        return None
    _tables(workload, folder)
    loads = [f"create table t as from '{folder}/t.csv';"] * bool(workload.table)
    for name, rows in workload.facts.items():
        columns = {f"c{n}": "int" if isinstance(value, int) else "text" for n, value in enumerate(rows[0])}
        layout = f"delim='\t', header=false, quote='', columns={columns}"
        loads.append(f"create table {name} as from read_csv('{folder}/{name}.tsv', {layout});")
    return [sys.executable, "-c", _DUCKDB, _write(folder / "query.sql", "\n".join([_QUIET, *loads, workload.sql]))]


SYSTEMS = {"kbl": kbl, "SWI-Prolog": swipl, "clingo": clingo, "DuckDB": duckdb}
