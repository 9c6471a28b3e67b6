"""Users' names and values stay data in every export."""

import os
import re
import subprocess
from collections import Counter

import pytest

import kbl
from kbl.logic.printing import quote
from tests.export.comparing import DATABASES, assert_agrees, knowing, on
from tests.render.awkward import awkward_texts

SEEDS = range(2 * int(os.environ.get("KBL_EXPORT_ROUNDS", "1")))


def spellable(name):
    """The others are renamed or refused."""
    return bool(re.search(r"[^\W_]", name)) and not re.search(r"^\$|\$\{|^not$", name) and len(name.encode()) < 50


@on()
@pytest.mark.parametrize("seed", SEEDS)
def test_values_in_facts_rules_and_labels(system, seed):
    texts = list(map(quote, awkward_texts(seed, 100)))
    rules = [f"[{text}] word({text}) → said({text}, {number})" for number, text in enumerate(texts[:20])]
    assert_agrees(system, knowing("\n".join([*(f"word({text})." for text in texts), *rules, "word(x) → copy(x)"])))


@on()
@pytest.mark.parametrize("seed", SEEDS)
def test_names_of_predicates(system, seed):
    names = list(map(quote, filter(spellable, awkward_texts(seed, 40))))
    pairs = zip(names[::2], names[1::2], strict=False)
    assert_agrees(system, knowing("\n".join(f"{a}({i}).\n{a}(x) → {b}(x)" for i, (a, b) in enumerate(pairs))))


@on("prolog", "asp")
@pytest.mark.parametrize("seed", SEEDS)
def test_names_of_terms_and_of_renamed_predicates(system, seed):
    names = [quote(name) for name in awkward_texts(seed, 100) if name != "."]
    lines = (f"{name}({name}(1), 2).\n{name}(x, _) → found(x)" for name in names)
    assert_agrees(system, knowing("\n".join(lines)))


@on(*DATABASES)
@pytest.mark.parametrize("seed", SEEDS)
def test_names_of_tables_and_columns(system, seed):
    tidy = (name for name in awkward_texts(seed, 30) if name == name.strip() and "\ufeff" not in name)  # as headers are
    table, key, *columns = filter(spellable, tidy)
    cells = {name: [number] for number, name in enumerate([key, *columns])}
    kb = kbl.KnowledgeBase()
    kb.add_table(table, [{name: own[0] for name, own in cells.items()}], key=key)
    kb.tell("\n".join(f"{quote(column)}(x, v) → cell(x, v)" for column in columns))
    assert_agrees(system, kb, {table: cells})


USES = ["{atom}.\n{atom} → seen({number})", "@input {pred}\n¬{atom} → seen({number})", "{atom} → seen({number})"]


def using(preds, use):
    """Each predicate as a fact, as an input or with no definition, in a rule of its own."""
    lines = ["seen(none)."]
    for number, (name, arity) in enumerate(preds):
        atom = quote(name) + (f"({', '.join(['made'] * arity)})" if arity else "")
        lines.append(use.format(atom=atom, pred=f"{quote(name)}/{arity}", number=number))
    return knowing("\n".join(lines))


@pytest.mark.parametrize("use", USES)
def test_prologs_commands_stay_data(prolog, use):
    commands = [("halt", 0), ("halt", 1), ("initialization", 1), ("shell", 1), ("make_directory", 1), ("main", 0)]
    commands += [(":-", 1), ("?-", 1), (":", 2), ("-->", 2), ("term_expansion", 2), ("consult", 1), ("tell", 1)]
    assert_agrees(prolog, using(commands, use))
    assert sorted(path.name for path in prolog.folder.iterdir()) == ["dump.pl", "rules.pl"]


@pytest.mark.parametrize("use", USES)
def test_no_condition_is_a_built_in_or_library_predicate_of_prolog(prolog, use):
    """The loaded rules are inspected, and not run."""
    known = "predicate_property(system:H, defined) ; predicate_property(user:H, defined) ; '$in_library'(N, A, _)"
    listing = f"forall((({known}), functor(H, N, A), \\+ sub_atom(N, 0, _, _, $)), format('~w ~w~n', [N, A]))"
    lines = subprocess.run([prolog.program, "-g", listing, "-t", "halt"], capture_output=True, text=True, check=True)
    preds = sorted({(name, int(arity)) for name, arity in (own.rsplit(" ", 1) for own in lines.stdout.splitlines())})
    condition = "clause(user:seen(_), B), (B = (\\+ G) -> true ; G = B)"
    module = "predicate_property(user:G, implementation_module(M))"
    done = prolog.call(using(preds, use), f"system:forall(({condition}, {module}), writeln(M-G))")
    assert done.stderr == ""
    found = Counter("own" if line.startswith("user-") else line for line in done.stdout.splitlines())
    assert found.pop("own") > 2000
    assert set(found) <= {f"system-{test}(made)" for test in ("compound", "integer", "is_list", "rational")}
