"""Loading facts from text, beside SWI-Prolog's consult: python -m benchmarks.loading [FACTS]

All are whole processes that load the same facts and count them. The kbl command, like swipl, ends without freeing
them one by one; a Python script does free them.
"""

import random
import sys
import tempfile
from pathlib import Path

from benchmarks.processes import measure, print_header, print_row

# How a fact is typed for kbl and, if that is not Prolog, for SWI-Prolog.
STYLES = {
    "integers": ("f({0},{1}).",),
    "names, no stops": ("f(n{0}, n{1})", "f(n{0}, n{1})."),
    "decimals, a comment each": ("f(n{0}, {1}.25).  % row {2}",),
    "quoted strings": ("f({0}, 'Smith, J{1}').",),
    "Chinese, full-width": ("f（张{0}，“李{1}”）。", "f(张{0}, '李{1}')."),
    "50 predicates interleaved": ("f({0}, a{1}).\ng{2}({0}, a{1}).",),
    "compound terms": ("f({2}, g(a{0}, {1})).",),
}
COMMAND = [Path(sys.executable).with_name("kbl"), "query", "-q", "f(?a, ?b)", "--count"]
SCRIPT = "import kbl, sys; print(len(kbl.load(sys.argv[1]).query('f(?a, ?b)')))"
SWI = "predicate_property(f(_, _), number_of_clauses(N)), writeln(N)"


def write(path, style, facts, header=""):
    rng, values = random.Random(0), facts // 5
    pairs = rng.sample(range(values**2), facts // len(style.split("\n")))
    lines = (style.format(*divmod(pair, values), rng.randrange(50)) for pair in pairs)
    path.write_text(header + "\n".join(lines) + "\n", encoding="utf-8")


def main(facts):
    print_header(f"{facts:,} facts", "SWI-Prolog, s", "kbl query, s", "times as fast", "script, s", "times as fast")
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder) / "facts.kb", Path(folder) / "facts.pl"
        for name, styles in STYLES.items():
            write(ours, styles[0], facts)
            write(theirs, styles[-1], facts, ":- encoding(utf8).\n:- style_check(-discontiguous).\n")
            swi = measure(["swipl", "-q", "-g", SWI, "-t", "halt", theirs])
            cells = [f"{swi.seconds:.2f}"]
            for kbl in map(measure, ([*COMMAND, ours], [sys.executable, "-c", SCRIPT, ours])):
                if kbl.output != swi.output:
                    sys.exit(f"{name}: kbl has {kbl.output} facts, SWI-Prolog {swi.output}")
                cells += f"{kbl.seconds:.2f}", f"{swi.seconds / kbl.seconds:.1f}"
            print_row(name, *cells)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500_000)
