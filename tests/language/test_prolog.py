"""`.pl` files, with SWI-Prolog as the referee."""

import json
import subprocess

import pytest

import kbl
from kbl.analysis.library import library_rules
from kbl.syntax.formatting import format_text
from kbl.syntax.grammar import installed_text
from kbl.syntax.parser import parse_statements

PROGRAM = r"""
:- use_module(library(lists)).
:- style_check(-singleton).
:- dynamic absent/1, missing/2.
:- dynamic([gone/0]).
:- discontiguous(edge/2).
:- table path/2.
edge(a,b). edge(b,c). edge(c,a). edge(c,'D d').
path(X,Y):-path(X,Z),edge(Z,Y).
path(X,Y):-edge(X,Y).
app([],L,L).
app([H|T],L,[H|R]) :- app(T,L,R).
nrev([],[]).
nrev([H|T],R) :- nrev(T,S), app(S,[H],R).
len([],0).
len([_|T],N) :- len(T,M), N is M+1.
part(_,[],[],[]).
part(P,[H|T],[H|L],G) :- H =< P, part(P,T,L,G).
part(P,[H|T],L,[H|G]) :- H > P, part(P,T,L,G).
qsort([],[]).
qsort([P|T],S) :- part(P,T,L,G), qsort(L,A), qsort(G,B), append(A,[P|B],S).
fact(0,1).
fact(N,F) :- N > 0, M is N-1,
    fact(M,G), F is N*G.
safe([]).
safe([Q|Qs]) :- \+ (nth1(D,Qs,R), abs(Q-R) =:= D), safe(Qs).
queens(N,Qs) :- numlist(1,N,L), permutation(L,Qs), safe(Qs).
d(x,1).
d(N,0) :- member(N,[2,3]).
d(U+V,A+B) :- d(U,A), d(V,B).
d(U*V,A*V+U*B) :- d(U,A), d(V,B).
value(K,V) :- member(K-V,[a-1,b- -2]).
code(007).
"""

GOALS = [
    "path(a,X)",
    "edge(X,_), \\+ absent(X), \\+ gone",
    "app(X,Y,[1,2,3])",
    "app([a],[b,c],X)",
    "nrev([1,2,3,4],X)",
    "len([a,b,c],X)",
    "qsort([3,1,4,1,5,9,2,6],X)",
    "fact(25,X)",
    "queens(5,X)",
    "d(x*x+3,D), D = _*_+_*_+X",
    "value(X,Y)",
    "code(X)",
    "X is -7 // 2, Y is -7 mod 2",
    "X is -7 rem 2, Y is -7 div 2",
    "X is 2^10 - 2**3 + max(1,2) * abs(-3)",
    "T = 1+2, X is T*2, T \\== 3, T =:= 3, T =\\= 4, T \\= 3",
    "(X = 1 ; X = 2 ; fail), X == 2",
    "member(X,[1,2,3]), forall(member(Z,[1,2]), Z =< X)",
    "memberchk(b,[a,b]), length([a,b],X)",
    "append(X,[c],[a,b,c])",
    "append([a],X,[a,b,c])",
    "reverse([1,2,2],X)",
    "select(X,[a,b,a],Y)",
    "nth0(X,[a,b],Y)",
    "nth1(2,[a,b],X), last([a,b,c],Y)",
    "nextto(X,Y,[1,2,3])",
    "sum_list([1,1,2],X), sumlist([],Y)",
    "max_list([1,3,2],X), min_list([2,1],Y)",
    "msort([b,2,a,2],X), sort([b,2,a,2],Y)",
    "list_to_set([b,a,b],X), delete([a,b,a],a,Y)",
    "subtract([a,b,c,a],[b],X), intersection([a,b,c],[c,a],Y)",
    "union([a,b],[b,c],X), subset([a,a],[b,a]), \\+ subset([z],[a])",
    "between(1,3,X), between(1,2,Y), dif(X,Y)",
    "numlist(2,1,X)",
]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("prolog") / "program.pl"
    rules = [f"goal({n},[X,{'Y' if 'Y' in goal else 0}]) :- {goal}.\n" for n, goal in enumerate(GOALS)]
    path.write_text(PROGRAM + "".join(rules), encoding="utf-8")
    return path


def swi_answers(swipl, path):
    ask = (
        f"forall((between(0,{len(GOALS) - 1},N), findall(A,goal(N,A),L)), (json_write(current_output,L,[width(0)]),nl))"
    )
    command = [swipl, "-q", "-g", "use_module(library(http/json))", "-g", ask, "-t", "halt", path]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return [{str(answer) for answer in json.loads(line)} for line in lines]


@pytest.fixture(scope="module")
def expected(peer, program):
    return swi_answers(peer("swipl"), program)


@pytest.fixture(scope="module")
def kb(program):
    return kbl.load(program)


@pytest.mark.parametrize("goal", GOALS)
def test_answers_are_swi_prologs(kb, expected, goal):
    number = GOALS.index(goal)
    assert {str(answer["a"]) for answer in kb.query(f"goal({number}, ?a)")} == expected[number]


def test_a_pure_program_loads_without_warnings(kb):
    assert not kb.diagnostics


def test_formatted_prolog_is_still_prolog(peer, program, expected):
    tidy = program.with_name("tidy.pl")
    tidy.write_text(format_text(program.read_text(encoding="utf-8"), prolog=True), encoding="utf-8")
    assert swi_answers(peer("swipl"), tidy) == expected


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("p(X) :- q(X), !.", "opposite condition"),
        ("p(X) :- (q(X) -> true ; fail).", "each branch"),
        ("p(X) :- q(X), assertz(r(X)).", "conclude it"),
        ("p(X) :- q(X), assert((r(X) :- q(X))).", "conclude it"),
        ("p(X) :- q(X), writeln(X).", "prints its answers"),
        ("p(L) :- findall(X, q(X), L).", "aggregate"),
        ("p(L) :- setof(X, Y^(q(X), q(Y)), L).", "aggregate"),
        (":- initialization(main).", "?- goal."),
        (":- table p(_, min).", "aggregate"),
        ("# remark", "use %"),
        ("p(a)\np(b).", "stop"),
        ("Parent(a, b).", "small letter"),
    ],
)
def test_what_is_not_pure_says_what_to_write(tmp_path, text, fix):
    (tmp_path / "p.pl").write_text(f"q(1).\n{text}\n")
    with pytest.raises(kbl.KblError) as raised:
        kbl.load(tmp_path / "p.pl")
    (problem,) = raised.value.diagnostics
    assert problem.place.line == 2
    assert fix in problem.hint


def test_a_file_includes_another(tmp_path):
    (tmp_path / "facts.pl").write_text("q(1).")
    (tmp_path / "p.pl").write_text(":- ensure_loaded(facts).\np(X) :- q(X).")
    assert kbl.load(tmp_path / "p.pl").ask("p(1)") is kbl.Truth.YES


def test_a_library_predicate_can_be_replaced_alone():
    kb = kbl.KnowledgeBase()
    kb.tell("select(a, b, c). is_list(no). member(tom, club). nth0(a, b, c).")
    assert len(kb.query("member(?x, ?y)")) == 1
    assert len(kb.query("permutation([1, 2], ?p) ∧ append(?p, [3], ?q) ∧ last(?q, 3)")) == 2


def test_the_library_knows_its_names_before_it_is_parsed():
    rules = parse_statements(installed_text("kb/library/lists.kb"))
    assert set(library_rules()) == {rule.heads[0].pred for rule in rules}


def test_identity_is_equality():
    kb = kbl.KnowledgeBase()
    kb.tell("p(a). same(X, Y) :- p(X), Y == X.")
    assert kb.ask("same(a, 'b')") is kbl.Truth.NO
    assert list(kb.query("same(a, ?who)")) == [{"who": "a"}]
