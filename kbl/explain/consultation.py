"""A dialogue that asks for what an undecided goal still needs. It never blocks: the caller brings each reply."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from kbl.explain.answers import Answers
from kbl.explain.doubts import Doubts
from kbl.explain.explanation import Explanation
from kbl.explain.replies import Question, Reply, Request
from kbl.explain.steps import steps_below
from kbl.explain.undecided import Pending, reachable
from kbl.explain.why import explain
from kbl.logic import statements as st
from kbl.logic.errors import InputError
from kbl.logic.formulas import Atom, Formula
from kbl.logic.terms import ANY, is_value
from kbl.logic.truth import Truth
from kbl.store.arguments import path_of
from kbl.store.draft import Draft
from kbl.store.raised import RAISED
from kbl.store.state import State
from kbl.store.writing import write_atomically
from kbl.syntax.parser import parse_query, parse_statements
from kbl.tables.text import read_text


class Consultation:
    """It works on a snapshot, so the knowledge base neither sees its answers nor disturbs it."""

    question: Question | None
    """What to ask next; None once no answer could change the result."""
    result: Answers
    """The answers to the goal, given the replies so far."""
    replies: Mapping[Question, Reply]

    def __init__(self, state: State, goal: Formula, replies: Mapping[Question, Reply] | None = None) -> None:
        self._state, self.goal = state, goal
        self._settle(replies or {})

    @property
    def done(self) -> bool:
        return self.question is None

    @property
    def truth(self) -> Truth:
        return self.result.truth

    def answer(self, reply: object) -> Explanation | None:
        """Take a typed line or a Python value. "why" returns the reason, and a bad reply raises; the question stays."""
        question = self._asked()
        meaning = question.read(reply)
        if meaning is Request.WHY:
            return self.why()
        if meaning is Request.BACK:
            self.back()
        else:
            self._settle({**self.replies, question: meaning})
        return None

    def change(self, which: Question | int | str, reply: object) -> None:
        """Give another reply to an earlier question: the question, its number from 1, its atom or its prompt."""
        question = self._earlier(which)
        meaning = question.read(reply)
        if isinstance(meaning, Request):
            raise InputError.of("bad-reply", f"{reply!r} does not answer: {question}", hint="give the new answer")
        self._settle({**self.replies, question: meaning})

    def back(self) -> None:
        """Withdraw the latest reply."""
        if not self.replies:
            raise InputError.of("no-reply", "nothing has been answered yet")
        self._settle(dict(list(self.replies.items())[:-1]))

    def why(self) -> Explanation:
        """Why the question is being asked: the rules that lead from the goal down to it."""
        question, roots = self._asked(), self.result.explore(self.result.open_rows)
        above: dict[Pending, Pending | None] = dict.fromkeys(roots)
        for pending in (found := list(roots)):
            if question.atom in pending.missing:
                break
            new = [below for below in dict.fromkeys(pending.below()) if below not in above]
            above.update(dict.fromkeys(new, pending))
            found += new
        path: dict[Pending, Pending | None] = {pending: None}
        while parent := above[pending]:
            path[parent], pending = pending, parent
        root = Doubts(self.result.state, path).step(pending, self.result.goal.instance(pending.row))
        [step for step in steps_below([root]) if step.kind == "missing"][-1].remark = f"this is asked: {question}"
        return Explanation(Truth.UNKNOWN, [root])

    def explain(self, limit: int = 20) -> Explanation:
        """Why the result is what it is."""
        return explain(self.result, limit)

    def to_text(self) -> str:
        """As `.kb` text: the goal as a query, then each reply as a fact or, if it was "unknown", as a query."""
        lines = [f"{self.goal}?"]
        lines += (f"{fact}." if (fact := q.fact(reply)) else f"{q.atom}?" for q, reply in self.replies.items())
        return "".join(f"{line}\n" for line in lines)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(Path(path_of(path)), [self.to_text()])

    def _asked(self) -> Question:
        if self.question is None:
            raise InputError.of("no-question", "the consultation is over", hint="read its result, or change an answer")
        return self.question

    def _earlier(self, which: Question | int | str) -> Question:
        names = {name: q for number, q in enumerate(self.replies, 1) for name in (q.prompt, q, number, str(number))}
        if which in names:
            return names[which]
        atom = parse_query(which).goal if isinstance(which, str) and not which.isdigit() else None
        question = _question(self._state, atom) if isinstance(atom, Atom) else None
        if question and question in self.replies:
            return question
        hint = f"give a number from 1 to {len(self.replies)}" if self.replies else "answer a question first"
        raise InputError.of("no-reply", f"{which} is not a question that has been answered", hint=hint)

    def _settle(self, replies: Mapping[Question, Reply]) -> None:
        """Nothing is assigned until all is worked out, so a reply that raises is not taken."""
        RAISED.by_call.clear()
        draft = Draft(self._state)
        draft.add(st.Fact(fact) for question, reply in replies.items() if (fact := question.fact(reply)))
        result = Answers.to(draft.commit(), self.goal)
        questions = (_question(self._state, atom) for atom in _missing(result))
        question = next((question for question in questions if question and question not in replies), None)
        self.replies, self.result, self.question = replies, result, question


def _missing(answers: Answers) -> Iterator[Atom]:
    """In the order of the answers and of their rules' conditions. The first few are usually enough."""
    rows, start = answers.open_rows, 0
    while batch := rows[start : 4 * start + 1]:
        start += len(batch)
        yield from (atom for pending in reachable(answers.explore(batch)) for atom in pending.missing)


def _question(state: State, atom: Atom) -> Question | None:
    """The question that would settle the atom, if it may be asked and names what it is about."""
    ask = state.vocabulary.asks.get(Atom(atom.name, atom.args).pred)
    if ask is None:
        return None
    pairs = list(zip(ask.atom.args, atom.args, strict=True))
    if any(var != ask.answer and (arg is ANY or not is_value(arg)) for var, arg in pairs):
        return None
    return Question(Atom(atom.name, tuple(ANY if var == ask.answer else arg for var, arg in pairs)), ask)


def resumed(state: State, saved: str | os.PathLike[str]) -> Consultation:
    """From the text of `to_text`, or its file. It may come from anyone, so it can state only what may be asked."""
    text, name = (saved, "<consultation>") if isinstance(saved, str) else (read_text(Path(path_of(saved))), str(saved))
    goal, *statements = parse_statements(text, name) or [st.Statement()]
    if not isinstance(goal, st.Query):
        raise InputError.of("bad-consultation", "a saved consultation begins with its goal", goal.place)
    replies: dict[Question, Reply] = {}
    for _, statement, atom in sorted(_saved_atoms(statements), key=lambda entry: entry[0]):
        question = _question(state, atom) if atom else None
        reply = _saved_reply(question, atom, statement) if question and atom else None
        if question is None or reply is None or not question.takes(reply):
            message = f"{atom or statement} is not a reply to a question that this knowledge base asks"
            raise InputError.of("bad-consultation", message, statement.place, "start the consultation again")
        replies[question] = reply
    return Consultation(state, goal.goal, replies)


def _saved_atoms(statements: list[st.Statement]) -> Iterator[tuple[int, st.Statement, Atom | None]]:
    for statement in statements:
        if isinstance(statement, st.Facts):
            for line, row in zip(statement.lines, statement.rows, strict=True):
                yield line, statement, Atom.of(statement.pred, row)
        else:
            said = statement.atom if isinstance(statement, st.Fact) else getattr(statement, "goal", None)
            yield statement.place.line if statement.place else 0, statement, said if isinstance(said, Atom) else None


def _saved_reply(question: Question, atom: Atom, statement: st.Statement) -> Reply:
    if isinstance(statement, st.Query):
        return Truth.UNKNOWN
    if atom.denied or ANY not in question.atom.args:
        return Truth.NO if atom.denied else Truth.YES
    return st.Fact(atom).row[question.atom.args.index(ANY)]
