from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kbl
from tests.engine.differential import loaded
from tests.engine.random_programs import atom_text

YES, NO, UNKNOWN = kbl.Truth.YES, kbl.Truth.NO, kbl.Truth.UNKNOWN
ABC = '@ask a "a?"\n@ask b "b?"\n@ask c "c?"\n'


def asked(talk, *replies):
    atoms = []
    for reply in replies:
        atoms.append(str(talk.question.atom))
        talk.answer(reply)
    assert talk.done
    return atoms


@pytest.mark.parametrize(
    ("reply", "truth"),
    [
        *((word, YES) for word in ("是", "有。", "yes", " Y ", "ｙｅｓ", True, YES)),
        *((word, NO) for word in ("否", "没有", "No", False)),
        *((word, UNKNOWN) for word in ("不知道", "unknown", "don’t know", None)),
    ],
)
def test_replies_in_both_languages(loan, reply, truth):
    talk = loan.consult("批准(?x)", x="赵六")
    assert talk.question.prompt == "赵六有担保人吗？"
    talk.answer(reply)
    assert talk.question is None
    assert talk.result.truth is truth
    assert loan.ask("批准(赵六)") is UNKNOWN


@pytest.mark.parametrize(
    ("kind", "reply", "value"),
    [
        ("number", "8,000", 8000),
        ("number", "１.２万", 12000),
        ("number", "35%", Decimal("0.35")),
        ("number", "-.5", Decimal("-0.5")),
        ("number", 0.1, Decimal("0.1")),
        ("number", 0, 0),
        ("text", "007", "007"),
        ("text", "no", "no"),
        ("text", '"why"', "why"),
        ("text", "x). evil(1", "x). evil(1"),
        ("in {高, 中, 低}", "中", "中"),
        ("in {高, 中, 低}", "3", "低"),
        ("in {Red, Green}", "green", "Green"),
        ("in {是, 否}", "yes", "是"),
        ("in {10, 20}", "20.0", 20),
        ("in {back, front}", "back", "back"),
    ],
)
def test_values_are_read_and_survive_saving(told, kind, reply, value):
    kb = told(f'@ask level(?v) "Level?" {kind}')
    talk = kb.consult("level(?v)")
    talk.answer(reply)
    assert list(talk.result) == list(kb.resume(talk.to_text()).result) == [{"v": value}]


@pytest.mark.parametrize(
    ("directive", "replies"),
    [
        ('@ask p(x) "p?"', ["maybe", "", "1", 1]),
        ('@ask p(?v) "p?" number', ["many", "nan", "1,5", "yes", True, float("inf"), "1e999999"]),
        ('@ask p(?v) "p?" in {高, 低}', ["中", "3", "0", "是"]),
        ('@ask p(?v) "p?" in {10, 20}', ["1"]),
    ],
)
def test_a_bad_reply_leaves_the_question(told, directive, replies):
    talk = told(directive).consult("p(10)" if "高" not in directive else "p(高)")
    question = talk.question
    for reply in replies:
        with pytest.raises(kbl.InputError):
            talk.answer(reply)
        assert (talk.question, talk.replies) == (question, {})


def test_it_asks_only_what_can_matter(loan, told):
    assert [loan.consult(f"批准({name})").done for name in ("张三", "李四", "王五", "钱七")] == [True] * 4
    assert asked(told(ABC + "a ∧ b → g").consult("g"), "no") == ["a"]
    assert asked(told(ABC + "a ∨ b → g").consult("g"), "yes") == ["a"]
    assert asked(told(ABC + "(a ∨ b) ∧ c → g").consult("g"), "yes", "unknown") == ["a", "c"]
    assert asked(told(ABC + "a ∧ b → g\na ∧ c → g").consult("g"), "unknown", "no", "no") == ["a", "b", "c"]


@settings(max_examples=40)
@given(st.data())
def test_it_ends_as_if_told_everything_and_asks_once(data):
    names, rules = [f"q{i}" for i in range(4)], []
    for head in ("r0", "r0", "r1", "r1", "goal", "goal"):
        usable = [name for name in names if name != head]
        literal = st.builds(str.__add__, st.sampled_from(["", "", "¬"]), st.sampled_from(usable))
        clause = st.lists(literal, min_size=1, max_size=2).map(" ∨ ".join)
        rules.append(" ∧ ".join(f"({c})" for c in data.draw(st.lists(clause, min_size=1, max_size=3))) + f" → {head}")
        names.append(head)
    world = {name: data.draw(st.sampled_from([True, False, None])) for name in names[:4]}
    kb = loaded("\n".join([*(f'@ask {name} "?"' for name in world), *rules]))
    talk, questions = kb.consult("goal"), []
    while talk.question:
        questions.append(talk.question.atom.name)
        talk.answer(world[questions[-1]])
    facts = [f"{'' if truth else '¬'}{atom_text(name, ())}." for name, truth in world.items() if truth is not None]
    assert talk.truth is kb.suppose("\n".join(facts)).ask("goal")
    assert len(questions) == len(set(questions))


def test_why_shows_the_rules_from_the_goal_to_the_question(loan):
    talk = loan.consult("批准(?x)")
    reason = str(talk.answer("为什么"))
    assert reason.index("[批准]") < reason.index("[无担保]") < reason.index("this is asked: 赵六有担保人吗？")
    assert "钱七" not in reason
    assert not talk.replies and not talk.done


def test_an_answer_can_be_changed_or_withdrawn(sample):
    talk = sample("animals.kb").consult("animal(?kind)")
    asked(talk, "yes", "yes", "striped")
    assert list(talk.result) == [{"kind": "tiger"}]
    talk.change("coat(_)", "spotted")
    assert list(talk.result) == [{"kind": "cheetah"}]
    talk.change(2, "no")
    assert asked(talk, "yes", "back", "yes", 1) == ["hooves", "height(_)", "hooves", "height(_)"]
    assert list(talk.result) == [{"kind": "deer"}]
    with pytest.raises(kbl.InputError, match="from 1 to 5"):
        talk.change(9, "no")
    with pytest.raises(kbl.InputError, match="is over"):
        talk.answer("yes")


def test_it_is_saved_and_resumed(sample, tmp_path):
    talk = sample("animals.kb").consult("animal(?kind)")
    for reply in ("unknown", "yes", "no"):
        talk.answer(reply)
    talk.save(tmp_path / "talk.kb")
    resumed = sample("animals.kb").resume(tmp_path / "talk.kb")
    assert list(resumed.replies.items()) == list(talk.replies.items())
    assert resumed.question == talk.question is not None


@pytest.mark.parametrize(
    "saved", ["", "hair.", "animal(?k)?\nmammal.", "animal(?k)?\ncoat(green).", "animal(?k)?\nhair → bird"]
)
def test_a_saved_text_can_state_only_replies(sample, saved):
    with pytest.raises(kbl.InputError, match="bad-consultation"):
        sample("animals.kb").resume(saved)


def test_an_answer_that_contradicts_the_rules_is_not_taken(told):
    talk = told(ABC + "a → p\na → ¬p\np → g").consult("g")
    with pytest.raises(kbl.ContradictionError):
        talk.answer("yes")
    talk.answer("no")
    assert talk.truth is NO


def test_it_asks_for_an_empty_cell_and_cannot_overrule_a_stated_one(loan):
    loan.tell('@ask 收入(x, ?v) "{x}的月收入是多少？" number')
    talk = loan.consult("批准(钱七)")
    assert (str(talk.question), talk.question.hint) == ("钱七的月收入是多少？", "数字 / 不知道 / 为什么")
    talk.answer("9千")
    assert talk.truth is YES
    with pytest.raises(kbl.InputError, match="two values"):
        loan.resume("批准(王五)?\n收入(王五, 99999).")
