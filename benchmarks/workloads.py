"""The inference workloads. Each asks how many rows the predicate `answer` has; `scale` multiplies its work."""

import random
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate

from benchmarks import wordnet


@dataclass
class Workload:
    """Rules are in the Prolog spelling that all three logic engines read, with `not` for negation."""

    facts: dict
    rules: str
    arity: int
    helpers: str = ""
    """Rules that `answer` rests on."""
    tabled: str = ""
    """What SWI-Prolog must table besides `answer`."""
    sql: str = ""
    """Counts the answer. Each relation is a table with columns c0, c1, …"""
    special: dict = field(default_factory=dict)
    """More helper rules, for each system that has its own way to write them."""
    table: dict = field(default_factory=dict)
    """Columns of an attribute table. A system without decimals gets them in thousandths."""
    bulk: bool = True


def _edges(rng, nodes, count):
    return sorted({(rng.randrange(nodes), rng.randrange(nodes)) for _ in range(count)}, key=lambda _: rng.random())


_LEFT = "answer(X,Y) :- e(X,Y).\nanswer(X,Z) :- answer(X,Y), e(Y,Z).\n"
_RIGHT = "answer(X,Y) :- e(X,Y).\nanswer(X,Z) :- e(X,Y), answer(Y,Z).\n"
_CLOSURE = "with recursive a(x, y) as (select * from e union select a.x, e.c1 from a join e on a.y = e.c0)"
_COUNT_CLOSURE = f"{_CLOSURE} select count(*) from a"


def dense_closure(rng, scale):
    nodes = int(2000 * scale**0.5)
    return Workload({"e": _edges(rng, nodes, 5 * nodes)}, _LEFT, 2, sql=_COUNT_CLOSURE)


def taxonomy(rng, scale):
    """Each node has an earlier one as its parent, and one in twenty has a second."""
    nodes = range(1, int(400_000 * scale))
    edges = {(node, rng.randrange(node)) for node in nodes for _ in range(1 + (rng.random() < 0.05))}
    return Workload({"e": sorted(edges)}, _RIGHT, 2, sql=_COUNT_CLOSURE)


def _layered(rng, scale):
    """A graph without cycles, whose edges go a short way forward."""
    nodes = int(2500 * scale**0.5)
    return sorted({(node, node + rng.randint(1, 100)) for node in range(nodes) for _ in range(4)})


def left_closure(rng, scale):
    return Workload({"e": _layered(rng, scale)}, _LEFT, 2, sql=_COUNT_CLOSURE)


def right_closure(rng, scale):
    return Workload({"e": _layered(rng, scale)}, _RIGHT, 2, sql=_COUNT_CLOSURE)


def double_closure(rng, scale):
    rules = "answer(X,Y) :- e(X,Y).\nanswer(X,Z) :- answer(X,Y), answer(Y,Z).\n"
    return Workload({"e": _layered(rng, scale / 12)}, rules, 2)


def same_generation(rng, scale):
    side = int(150 * scale ** (1 / 3))
    cells = [(row, column) for row in range(side) for column in range(side)]
    edges = [
        (r * side + c, (r + dr) * side + c + dc)
        for r, c in cells
        for dr, dc in [(0, 1), (1, 0)]
        if max(r + dr, c + dc) < side
    ]
    rules = "answer(X,Y) :- e(P,X), e(P,Y), X \\= Y.\nanswer(X,Y) :- e(A,X), answer(A,B), e(B,Y).\n"
    sql = """with recursive s(x, y) as (select a.c1, b.c1 from e a join e b on a.c0 = b.c0 and a.c1 <> b.c1
        union select a.c1, b.c1 from s join e a on a.c0 = s.x join e b on b.c0 = s.y) select count(*) from s"""
    return Workload({"e": edges}, rules, 2, sql=sql)


def points_to(rng, scale):
    """Andersen's analysis of a program whose statements stay within modules of 150 variables."""
    count = int(30_000 * scale)

    def statements(share):
        targets = [rng.randrange(count) for _ in range(int(count * share))]
        return sorted({(target, target // 150 * 150 + rng.randrange(150)) for target in targets})

    rules = """answer(P,O) :- address(P,O).
answer(P,O) :- copy(P,Q), answer(Q,O).
answer(P,O) :- load(P,Q), answer(Q,R), answer(R,O).
answer(R,O) :- store(P,Q), answer(P,R), answer(Q,O).
"""
    shares = {"address": 0.4, "copy": 0.8, "load": 0.15, "store": 0.15}
    return Workload({name: statements(share) for name, share in shares.items()}, rules, 2)


def long_chain(rng, scale):
    edges = [(node, node + 1) for node in range(int(200_000 * scale))]
    return Workload({"e": edges}, "answer(Y) :- e(0,Y).\nanswer(Z) :- answer(Y), e(Y,Z).\n", 1, bulk=False)


def five_way_join(rng, scale):
    nodes = int(20_000 * scale)
    facts = {name: _edges(rng, nodes, 3 * nodes) for name in "abcde"}
    sql = """select count(*) from (select distinct a.c0, e.c1 from a join b on a.c1 = b.c0 join c on b.c1 = c.c0
        join d on c.c1 = d.c0 join e on d.c1 = e.c0)"""
    return Workload(facts, "answer(U,Z) :- a(U,V), b(V,W), c(W,X), d(X,Y), e(Y,Z).\n", 2, sql=sql)


def triangles(rng, scale):
    nodes = int(50_000 * scale)
    weights = list(accumulate(rank**-0.7 for rank in range(1, nodes + 1)))
    names = rng.sample(range(nodes), nodes)
    ends = [rng.choices(names, cum_weights=weights, k=8 * nodes) for _ in range(2)]
    sql = "select count(*) from e a join e b on a.c1 = b.c0 join e c on b.c1 = c.c0 and c.c1 = a.c0"
    return Workload(
        {"e": sorted(set(zip(*ends, strict=True)))}, "answer(X,Y,Z) :- e(X,Y), e(Y,Z), e(Z,X).\n", 3, sql=sql
    )


def wide_rows(rng, scale):
    """Shipments of six columns travel along routes, and are joined to five columns about each place."""
    count = int(100_000 * scale)
    places = count // 5
    shipments = [(n, *(rng.randrange(top) for top in (10**6, 10**5, 3650, 10**4, places))) for n in range(count)]
    sites = [(place, *(rng.randrange(top) for top in (10**6, 10**5, 200, 50))) for place in range(places)]
    routes = [(place, rng.randrange(place)) for place in range(1, places)]
    helpers = "at(A,B,C,D,E,P) :- shipment(A,B,C,D,E,P).\nat(A,B,C,D,E,Q) :- at(A,B,C,D,E,P), route(P,Q).\n"
    sql = """with recursive t as (select * from shipment union select t.c0, t.c1, t.c2, t.c3, t.c4, route.c1
        from t join route on t.c5 = route.c0) select count(*) from (select distinct t.c0, t.c1, t.c2, t.c3, t.c4,
        site.c1, site.c2, site.c3 from t join site on t.c5 = site.c0)"""
    rules = "answer(A,B,C,D,E,F,G,H) :- at(A,B,C,D,E,P), site(P,F,G,H,_).\n"
    return Workload({"shipment": shipments, "site": sites, "route": routes}, rules, 8, helpers, "at/6", sql)


def _nouns(scale):
    edges = wordnet.hypernyms()
    return edges[: int(len(edges) * scale)]


def wordnet_closure(rng, scale):
    return Workload({"e": _nouns(scale)}, _RIGHT, 2, sql=_COUNT_CLOSURE)


def wordnet_counting(rng, scale):
    """The kinds with at least ten leaves below them, and how many."""
    helpers = _RIGHT.replace("answer", "above") + "inner(Y) :- e(_,Y).\nunder(Y,X) :- above(X,Y), not inner(X).\n"
    special = {
        "kbl": "inner(y) ∧ n = count{x : under(y, x)} → leaves(y, n)\n",
        "prolog": """leaves(Y,N) :- findall(K-X, under(K,X), L), msort(L, S), group_pairs_by_key(S, G),
            member(Y-Xs, G), length(Xs, N).\n""",
        "asp": "leaves(Y,N) :- inner(Y), N = #count{X : under(Y,X)}.\n",
    }
    sql = f"""{_CLOSURE} select count(*) from
        (select y from a where x not in (select c1 from e) group by y having count(*) >= 10)"""
    return Workload(
        {"e": _nouns(scale)}, "answer(Y,N) :- leaves(Y,N), N >= 10.\n", 2, helpers, "above/2, inner/1", sql, special
    )


def bound_query(rng, scale):
    """What one node reaches, in a graph of many separate clusters."""
    nodes = int(250_000 * scale)
    edges = {(node, node // 50 * 50 + rng.randrange(50)) for node in range(nodes) for _ in range(2)}
    sql = """with recursive r(y) as (select c1 from e where c0 = 7 union select c1 from r join e on y = c0)
        select count(*) from r"""
    return Workload(
        {"e": sorted(edges)},
        "answer(Y) :- path(7,Y).\n",
        1,
        _RIGHT.replace("answer", "path"),
        "path/2",
        sql,
        bulk=False,
    )


def business_rules(rng, scale):
    """200 rules, each with a category and two decimal comparisons. D(n) stands for the decimal n/1000."""
    count = int(1_000_000 * scale)
    categories = {"region": [f"r{n}" for n in range(20)], "trade": [f"t{n}" for n in range(30)]}
    tops = {"income": 100_000, "debt": 1000, "score": 10_000}
    table = {name: rng.choices(values, k=count) for name, values in categories.items()}
    table |= {name: [rng.randrange(top) / 1000 for _ in range(count)] for name, top in tops.items()}
    rules, selects = [], []
    for number in range(200):
        category, (first, second) = rng.choice(list(categories)), rng.sample(list(tops), 2)
        value, low, high = rng.choice(categories[category]), rng.randrange(tops[first]), rng.randrange(tops[second])
        tests = f"{category}(X,{value}), {first}(X,A), A > D({low}), {second}(X,B), B < D({high})"
        rules.append(f"answer(X,{number}) :- {tests}.\n")
        limits = f"{first} > {low / 1000} and {second} < {high / 1000}"
        selects.append(f"select id from t where {category} = '{value}' and {limits}")
    return Workload({}, "".join(rules), 2, sql=f"select count(*) from ({' union all '.join(selects)})", table=table)


def many_rules(rng, scale):
    """Layers of predicates, each concluded by a few rules from those of the layer before."""
    width, rules, uses = int(250 * scale) + 5, [], Counter()
    facts = {f"p0_{n}": [(thing,) for thing in rng.sample(range(40), 20)] for n in range(width)}
    for layer in range(1, 11):
        for number in range(4 * width):
            a, b, c = (f"p{layer - 1}_{n}" for n in rng.sample(range(width), 3))
            uses[f"p{layer}_{number // 4}/1"] += 1
            rules.append(f"p{layer}_{number // 4}(X) :- {a}(X), {b}(X), not {c}(X).\n")
    top = "".join(f"answer(X,{n}) :- p10_{n}(X).\n" for n in range(width))
    return Workload(facts, top, 2, "".join(rules), ", ".join(uses), bulk=False)


WORKLOADS = [
    dense_closure,
    taxonomy,
    left_closure,
    right_closure,
    double_closure,
    same_generation,
    points_to,
    five_way_join,
    triangles,
    wide_rows,
    wordnet_closure,
    wordnet_counting,
    business_rules,
    long_chain,
    bound_query,
    many_rules,
]


def build(workload, scale):
    return workload(random.Random(workload.__name__), scale)
