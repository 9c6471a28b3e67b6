import subprocess
import sys
from decimal import Decimal as D

import pytest

import kbl


@pytest.fixture
def load(write, splitter):
    def load(rules, **files):
        for name, content in files.items():
            write(content, f"{name}.csv")
        return kbl.load(write(rules, "rules.kb"))

    return load


def answers(kb, goal):
    return {tuple(answer.values()) for answer in kb.query(goal)}


def test_cells_become_facts_and_empty_ones_stay_unknown(load):
    kb = load('@table t from "a.csv" key k', a="k,v,w,none\nx,1.5,-1,\ny,,2000000000,\n")
    assert answers(kb, "v(?k, ?v)") == {("x", D("1.5"))}
    assert answers(kb, "w(?k, ?w)") == {("x", -1), ("y", 2_000_000_000)}
    assert kb.ask("v(y, 1)") is kb.ask("none(x, 1)") is kbl.Truth.UNKNOWN


@pytest.mark.parametrize(("middle", "row"), [("", 5), ("\n,\n", 7), ('"y\nz",2\n', 7)])
def test_a_proof_cites_the_line_that_an_editor_shows(load, middle, row):
    kb = load('@table t from "a.csv" key k', a=f"Title\n\nk,v\nw,\n{middle}x,1\n")
    assert str(kb.why("v(x, 1)")).endswith(f"a.csv, row {row}")


def test_a_key_is_found_whatever_its_case(load):
    kb = load('@table t from "a.csv" key id', a="ID,v\nx,1\n")
    assert (answers(kb, "v(?k, ?v)"), kb.ask("t(x)")) == ({("x", 1)}, kbl.Truth.YES)


def test_a_number_is_one_value_however_it_came(load):
    numbers = ["0.1", "-2.0", "3.0", "1e-7", "1e22", "2000000000.0", "-0.25"]
    long = [*numbers, "0.30000000000000004", "0.4000000000000000000001"]
    stated = "c(0.1). c(-2). c(3). c(0.0000001). c(10000000000000000000000). c(2000000000). c(-0.25)."
    rules = f'@facts a/1 from "a.csv"\n@facts b/1 from "b.csv"\n{stated} c({D.from_float(0.1)}).'
    kb = load(rules + "\n@columns ('1': number)", a="\n".join(numbers), b="\n".join(long))
    assert answers(kb, "a(?x) ∧ b(?x) ∧ c(?x)") == answers(kb, "a(?x) ∧ c(?x)") == {(D(text),) for text in numbers}
    assert answers(kb, "b(?x) ∧ ?x > 0.4 ∧ ?x < 1") == {(D(long[-1]),)}
    assert {type(value) for (value,) in answers(kb, "a(?x)")} == {int, D}


def test_a_repeated_fact_is_one_fact_cited_by_its_first_row(load):
    kb = load('@facts e/2 from "a.csv"', a="1,2\n3,4\n3,4\n")
    assert len(kb.query("e(?a, ?b)")) == 2
    assert str(kb.why("e(3, 4)")).endswith("row 2")


def test_a_file_and_a_fact_spell_the_same_values(load):
    rules = "@facts a/2 from \"a.csv\"\nb(c1, 10). b(2, J). b('007', 1.5). b(é, -3)."
    kb = load(rules, a="c1,10\n2,J\n007,1.50\ne\u0301,-3\n")
    assert len(answers(kb, "a(?x, ?y) ∧ b(?x, ?y)")) == 4


def test_only_picked_columns_need_to_be_sound(load):
    kb = load('@facts e(dst, src) from "a.csv"', a="src,when,dst\n1,01/02/2024,2\n")
    assert answers(kb, "e(?a, ?b)") == {(2, 1)}


def test_an_empty_file_declares_its_predicate(load):
    assert load('@facts e/2 from "a.csv"\n¬e(1, 2) → p', a="").ask("p") is kbl.Truth.YES


def test_rows_are_numbered_on_from_file_to_file(load):
    kb = load('@table t from "a.csv"\n@table t from "b.csv"', a="v\nx\ny\n", b="v\nz\n")
    assert answers(kb, "v(?k, ?v)") == {("t_1", "x"), ("t_2", "y"), ("t_3", "z")}


def test_keys_that_the_knowledge_base_has_already_seen(load):
    kb = load('@table t from "a.csv" key k\n@table u from "b.csv" key k', a="k,v\nx,y\nz,x\n", b="k,w\nn,1\nz,2\n")
    assert answers(kb, "v(?k, ?v) ∧ w(?k, ?w)") == {("z", "x", 2)}


@pytest.mark.parametrize("declaration", ["@columns (v: text)", "@columns t(v: text)"])
@pytest.mark.parametrize("layout", ['{}\n@table t from "a.csv" key k', '@table t from "a.csv" key k\n{}'])
def test_a_declaration_settles_a_column_wherever_it_stands(load, declaration, layout):
    kb = load(layout.format(declaration), a="k,v\nx,1\ny,2\nz,many\n")
    assert answers(kb, "v(?k, ?v)") == {("x", "1"), ("y", "2"), ("z", "many")}


@pytest.mark.parametrize(
    ("rules", "text", "words"),
    [
        ('@table t from "a.csv" key k', "k,v\n1,a\n2,b\n1.0,c\n", "row 4, column k: the key '1' is also that of row 2"),
        ('@table t from "a.csv" key k', "k,v\nx,a\n,b\n", "row 3, column k: the cell is empty"),
        ('@table t from "a.csv" key id', "k,v\n", "its columns are k, v"),
        ('@facts e/2 from "a.csv"', "1,2\n,4\n", "row 2, column 1: the cell is empty"),
        ('@facts e/2 from "a.csv"', "1,2,3\n", "has 3 columns, but e/2 needs 2"),
        ('@facts e/2 from "b.csv"', "", "cannot read"),
    ],
)
def test_refusals(load, rules, text, words):
    with pytest.raises(kbl.InputError, match=words):
        load(rules, a=text)


def test_heavy_libraries_are_imported_only_where_they_pay(write):
    write("".join(f"{n}\t名{n}\n" for n in range(40_000)), "e.tsv")
    script = (
        "import kbl, sys\nfor f in sys.argv[1:]: kbl.load(f); print('numpy' in sys.modules, 'polars' in sys.modules)"
    )
    files = write("a,b\nx,1.5\n"), write('@facts e/2 from "e.tsv"', "e.kb")
    printed = subprocess.run([sys.executable, "-c", script, *files], capture_output=True, text=True).stdout
    assert printed == "False False\nTrue False\n"
