import pytest
from pygments.token import Comment, Keyword, Name, Number, Operator, String

import kbl
from kbl.syntax.formatting import format_text
from kbl.syntax.highlight import KblLexer

MESSY = """

% 花色，点数
花色（c1，“红，桃”）。 e(1,2)% first



[ 脸牌 ]点数(c,v)&v in{J,Q}and not(v!=K)->脸(c).
(∀人)(好(人) , # why
 /* more */ n=count{p:e(p,人),p>=1}
=>善(人,n × 2+-1))
q(x)<-e(x,_)
anc(X,Z):-
  par(X,Y),\\+Y==Z.
@columns t( a :number )
@input p / 1 ,q/2
脸( ?谁 )？
:learn  id3 类别
"""

TIDY = """% 花色，点数
花色(c1, "红，桃").
e(1, 2).  % first

[脸牌] 点数(c, v) ∧ v ∈ {J, Q} ∧ ¬(v ≠ K) → 脸(c)
∀人 (好(人) ∧  # why
        /* more */ n = count{p : e(p, 人) ∧ p ≥ 1}
        → 善(人, n*2 + -1))
q(x) ← e(x, _).
anc(X, Z) :-
    par(X, Y), \\+ Y == Z.
@columns t(a: number)
@input p/1, q/2
脸(?谁)?
:learn  id3 类别
"""


def test_canonical_layout():
    assert format_text(MESSY) == TIDY


@pytest.mark.parametrize("text", ["", "% only a comment\n"])
def test_nothing_to_lay_out(text):
    assert format_text(text) == text


def test_a_faulty_file_is_refused():
    with pytest.raises(kbl.KblError, match=r"rules\.kb:2:"):
        format_text("p(a).\nq(b", "rules.kb")


def test_highlighting():
    text = "[脸] Safe-to（x，'a%') and ?谁 ≥ 2.5 → or(b1) % why\n@open p/1"
    kinds = {word: kind for kind, word in KblLexer().get_tokens(text)}
    assert kinds["[脸]"] is Name.Label
    assert kinds["Safe-to"] is kinds["or"] is Name.Function
    assert kinds["x"] is kinds["?谁"] is Name.Variable
    assert kinds["and"] is kinds["→"] is Operator.Word
    assert [kinds[word] for word in ("'a%'", "≥", "2.5", "% why", "@open")] == [
        String,
        Operator,
        Number,
        Comment,
        Keyword,
    ]
