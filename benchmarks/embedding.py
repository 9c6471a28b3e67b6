"""kbl inside a program: one case beside CLIPS, one update beside recomputing, one look-up beside a dict.

python -m benchmarks.embedding [case] [update] [lookup]
"""

import random
import sys
import time

import kbl
from benchmarks.processes import print_header, print_row

INPUTS = [f"input{number}" for number in range(20)]


def seconds_each(work, items, rounds=5):
    """CPU time for one item, in the quickest round."""
    times = []
    for _ in range(rounds):
        start = time.process_time()
        for item in items:
            work(item)
        times.append(time.process_time() - start)
    return min(times) / len(items)


def report(task, own, peer, other):
    print_row(task, f"{own * 1e6:,.1f}", peer, f"{other * 1e6:,.1f}", f"{other / own:,.2f}")


def layered_rules(rng):
    """200 rules in three layers, as (kbl text, CLIPS text): thresholds, combinations with a ¬, and advice."""
    for number in range(100):
        (a, b), low, high = rng.sample(INPUTS, 2), rng.randrange(60), rng.randrange(40, 100)
        yield (
            f"{a}(x, v) ∧ v > {low} ∧ {b}(x, w) ∧ w < {high} → sign{number}(x)",
            f"(declare (salience 2)) ({a} ?x ?v&:(> ?v {low})) ({b} ?x ?w&:(< ?w {high}))"
            f" => (assert (sign{number} ?x))",
        )
    for number in range(60):
        a, b, c = (f"sign{i}" for i in rng.sample(range(100), 3))
        yield (
            f"{a}(x) ∧ {b}(x) ∧ ¬{c}(x) → finding{number // 2}(x)",
            f"(declare (salience 1)) ({a} ?x) ({b} ?x) (not ({c} ?x)) => (assert (finding{number // 2} ?x))",
        )
    for number in range(40):
        a, b = f"finding{number % 30}", f"sign{rng.randrange(100)}"
        yield f"{a}(x) ∧ {b}(x) → advice(x, {number})", f"({a} ?x) ({b} ?x) => (assert (advice ?x {number}))"


def case(rng):
    import clips

    kb, environment = kbl.KnowledgeBase(), clips.Environment()
    rules = list(layered_rules(rng))
    kb.tell("\n".join([f"@input {', '.join(f'{name}/2' for name in INPUTS)}", *(own for own, _ in rules)]))
    for number, (_, rule) in enumerate(rules):
        environment.build(f"(defrule rule{number} {rule})")
    environment.build(
        "(deffunction advice-given () (bind ?all (create$))"
        " (do-for-all-facts ((?f advice)) TRUE (bind ?all (create$ ?all (nth$ 2 ?f:implied)))) ?all)"
    )

    def from_values(values):
        case = kb.case({name: [("client", value)] for name, value in values.items()})
        return [answer["n"] for answer in case.query("advice(client, ?n)")]

    def from_text(values):
        case = kb.case()
        case.tell(" ".join([f"{name}(client, {value})." for name, value in values.items()]))
        return [answer["n"] for answer in case.query("advice(client, ?n)")]

    def in_clips(values):
        environment.reset()
        # One call for all the facts, and one for all the advice, is quicker than a call for each.
        facts = " ".join([f"({name} client {value})" for name, value in values.items()])
        environment.eval(f"(progn (assert {facts}) TRUE)")
        environment.run()
        return sorted(environment.call("advice-given"))

    cases = [{name: rng.randrange(100) for name in INPUTS} for _ in range(300)]
    expected = list(map(in_clips, cases))
    assert any(expected) and expected == list(map(from_values, cases)) == list(map(from_text, cases))
    peer = seconds_each(in_clips, cases)
    report("a case through 200 rules, facts as values", seconds_each(from_values, cases), "clipspy", peer)
    report("a case through 200 rules, facts as text", seconds_each(from_text, cases), "clipspy", peer)


def update(rng):
    from benchmarks.wordnet import hypernyms

    edges = hypernyms()
    parents = [parent for _, parent in rng.sample(edges, 50)]

    def closure(more=()):
        kb = kbl.KnowledgeBase()
        kb.tell("@input edge/2\nedge(x, y) → kind_of(x, y)\nedge(x, y) ∧ kind_of(y, z) → kind_of(x, z)")
        kb.add_facts("edge", [*edges, *more])
        start = time.process_time()
        count = len(kb.query("kind_of(?x, ?y)"))
        return kb, count, time.process_time() - start

    def add_and_retract(parent):
        kb.add_facts("edge", [("leaf", parent)])
        grown = len(kb.query("kind_of(?x, ?y)"))
        kb.retract("edge(leaf, _)")
        assert len(kb.query("kind_of(?x, ?y)")) == count
        return grown

    runs = [closure() for _ in range(3)]
    (kb, count, _), afresh = runs[0], min(seconds for _, _, seconds in runs)
    start = time.process_time()
    grown = add_and_retract(parents[0])
    first = time.process_time() - start
    assert grown == closure([("leaf", parents[0])])[1] > count
    task = f"add or retract a leaf edge under {count:,} WordNet pairs, and count them"
    report(task, seconds_each(add_and_retract, parents[1:], rounds=1) / 2, "recomputing", afresh)
    report("the first such change, which builds indexes", first / 2, "recomputing", afresh)


def lookup(rng):
    rows = [(f"k{number // 5}", rng.randrange(10**6) * 5 + number % 5) for number in range(10**6)]
    kb, index = kbl.KnowledgeBase(), {}
    kb.add_facts("link", rows)
    for key, value in sorted(rows):
        index.setdefault(key, []).append(value)

    def in_kbl(key):
        return list(kb.query("link(?x, ?y)", x=key))

    def in_dict(key):
        return [{"y": value} for value in index[key]]

    keys = [key for key, _ in rng.sample(rows, 5000)]
    assert list(map(in_kbl, keys)) == list(map(in_dict, keys))
    report("a bound query on a million facts", seconds_each(in_kbl, keys), "dict", seconds_each(in_dict, keys))


if __name__ == "__main__":
    print_header("Task", "kbl, µs", "Beside", "Its µs", "Its time ÷ kbl's")
    for benchmark in (case, update, lookup):
        if benchmark.__name__ in sys.argv[1:] or not sys.argv[1:]:
            benchmark(random.Random(0))
