"""`KnowledgeBase`: the face of the engine."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, overload

from kbl import explain, store
from kbl.explain.answers import Answers
from kbl.logic.errors import Diagnostic, EvaluationError, InputError
from kbl.logic.formulas import Formula
from kbl.logic.limits import Limits
from kbl.logic.memory import collector_paused
from kbl.logic.statements import Query, Statement
from kbl.logic.truth import Truth
from kbl.logic.values import from_python
from kbl.store import queries
from kbl.store.arguments import checked, gist, path_of
from kbl.store.draft import Draft
from kbl.store.expectations import misnamed_facts
from kbl.store.history import Root
from kbl.store.loading import add_statements, load_roots, load_text, real_path, roots_for
from kbl.store.review import review_query
from kbl.store.state import State
from kbl.store.timeline import Timeline

if TYPE_CHECKING:
    from kbl.explain.changes import Changes, Event
    from kbl.explain.consultation import Consultation
    from kbl.explain.explanation import Explanation
    from kbl.logic.learned import Learned

FilePath = str | os.PathLike[str]
GoalLike = str | Formula | Query
Review = Callable[[State, State], Iterable[Diagnostic]]
"""Finds more warnings, given the states before and after a change."""
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


class KnowledgeBase:
    """Facts and rules. Each change is made whole or not at all, and each query sees one moment, on any thread."""

    diagnostics: list[Diagnostic]
    """The warnings of the latest change."""

    def __init__(self, limits: Limits | None = None) -> None:
        self._start(State.empty(checked(limits or Limits(), Limits, "limits")), is_case=False)

    @classmethod
    def over(cls, state: State, is_case: bool = False) -> KnowledgeBase:
        """A knowledge base that begins at this state."""
        kb = object.__new__(cls)
        kb._start(state, is_case)
        return kb

    def _start(self, state: State, is_case: bool) -> None:
        self._timeline, self._is_case, self.diagnostics = Timeline(state), is_case, []

    def __repr__(self) -> str:
        facts, rules = sum(map(len, self.state.facts.values())), len(self.state.rules)
        return f"<KnowledgeBase{' case' * self._is_case}: {facts:,} stated facts, {rules:,} rules>"

    def __copy__(self, _: object = None) -> KnowledgeBase:
        return self.over(self._timeline.present(), self._is_case)

    __deepcopy__ = __copy__

    @property
    def state(self) -> State:
        return self._timeline.state

    @property
    def limits(self) -> Limits:
        return self.state.model.limits

    @limits.setter
    def limits(self, limits: Limits) -> None:
        self._timeline.rederive(checked(limits, Limits, "limits"), keep=True)

    # Changes

    def _change(
        self,
        description: str,
        edit: Callable[[Draft], T],
        draft: Draft | None = None,
        *,
        from_files: bool = False,
        review: Review | None = None,
    ) -> T:
        """The change takes effect only after all its work, so that an interrupt leaves things as they were."""
        timeline = self._timeline
        with timeline.lock:
            draft = draft or Draft(timeline.present(), self._is_case, self._is_case)
            result = edit(draft)
            state = draft.commit(from_files)
            if review := review or (misnamed_facts if self._is_case else None):
                draft.diagnostics += review(draft.state, state)
            timeline.advance(description, state)
            self.diagnostics = draft.diagnostics
        return result

    def load(self, *paths: FilePath, key: str | None = None) -> list[Statement]:
        """Read rule files and tables. Returns their statements, among them the queries and commands.

        A file is read once, however often it is named; naming one that has been edited since is a `reload`.
        """
        roots = roots_for(map(path_of, paths), key)
        if any(self.state.history.is_edited(real_path(Path(path))) for path in paths):
            return self._reload(roots)
        with collector_paused():
            return self._change(f"load {' '.join(map(str, paths))}", partial(load_roots, roots=roots), from_files=True)

    def reload(self) -> list[Statement]:
        """Read every file again. What was told or retracted since stays so."""
        return self._reload([])

    def _reload(self, more: list[Root]) -> list[Statement]:
        self._refuse_in_case()
        with self._timeline.lock, collector_paused():
            edit = partial(store.reloading.reload, state=self.state, more=more)
            return self._change("reload", edit, store.reloading.blank(self.state), from_files=True)

    def tell(self, text: str, *, name: str = "<text>", folder: FilePath | None = None, first_line: int = 1) -> None:
        """Add facts, rules and declarations. Unless a `folder` is given for its paths, the text cannot read files.

        `name` and `first_line` say where the text came from, for messages and proofs.
        """
        home = None if folder is None else Path(path_of(folder))
        self._change(f"tell {gist(text)}", lambda draft: load_text(draft, text, name, home, first_line))

    def retract(self, text: str) -> int:
        """Remove stated facts, facts that fit a pattern, rules, or what has a `[label]`. Returns how many."""
        description = f"retract {gist(text)}"
        with self._timeline.lock:
            statements = explain.refusals.retractable(self.state, text)
            edit = partial(store.retracting.remove, statements=statements)
            return self._change(
                description, edit, review=lambda _, new: explain.refusals.still_derived(new, statements)
            )

    def add(self, knowledge: Learned | Iterable[Statement]) -> None:
        """Add what a learner found, or statements that need no parsing."""
        title, statements = store.lessons.added(knowledge)
        self._change(f"add {title}", lambda draft: add_statements(draft, statements))

    def remove(self, knowledge: Learned | Iterable[Statement]) -> int:
        """The reverse of `add`. Returns how many statements were there to remove."""
        title, gone = store.lessons.removed(self.state, knowledge)
        return self._change(f"remove {title}", partial(store.retracting.remove, statements=gone))

    def add_facts(self, name: str, rows: Any, sql: str | None = None) -> None:
        """One fact for each tuple, each row of a data frame, or each row that `sql` gives on a DB-API connection."""
        edit = partial(store.records.add_facts, facts={name: rows}, sql=sql)
        with collector_paused():
            self._change(f"add the facts of {name}", edit, review=misnamed_facts)

    def add_table(self, name: str, rows: Any, key: str | None = None, sql: str | None = None) -> None:
        """An attribute table from a data frame, a file's path, a cursor, or `sql` on a DB-API connection."""
        edit = partial(store.records.add_table, name=name, source=rows, key=key, sql=sql)
        with collector_paused():
            self._change(f"add the table {name}", edit, from_files=isinstance(rows, str | os.PathLike))

    def undo(self) -> str:
        """Take back the latest change, and return a description of it."""
        description, self.diagnostics = self._timeline.undo(), []
        return description

    # Private layers

    def case(self, facts: Mapping[str, Any] | str | None = None) -> KnowledgeBase:
        """A private snapshot that shares the compiled rules. It may add and hide facts, and override cells.

        `facts` is text, as for `tell`, or maps predicate names to rows, as for `add_facts`.
        """
        if facts is None:
            return self.over(self._timeline.present(), is_case=True)
        draft = Draft(self._timeline.present(), overriding=True, fixed_rules=True)
        if isinstance(facts, str):
            load_text(draft, facts)
        else:
            store.records.add_facts(draft, facts if type(facts) is dict else checked(facts, Mapping, "a case's facts"))
        case = self.over(draft.commit(), is_case=True)
        case.diagnostics = draft.diagnostics + misnamed_facts(draft.state, case.state)
        return case

    def copy(self) -> KnowledgeBase:
        """A snapshot whose rules may change too."""
        return self.over(self._timeline.present())

    def suppose(self, text: str = "", without: str = "") -> KnowledgeBase:
        """A copy in which `without` is retracted and `text` is told. A value in `text` overrides a stated cell."""

        def edit(draft: Draft) -> None:
            store.retracting.remove(draft, explain.refusals.retractable(draft.state, without))
            load_text(draft, text)

        copy, description = self.copy(), f"suppose {gist(text)} without {gist(without)}"
        copy._change(description, edit, Draft(copy.state, overriding=True), review=misnamed_facts)
        return copy

    def what_if(self, text: str = "", without: str = "") -> Changes:
        """The conclusions that would appear and vanish under `suppose`."""
        before = self.copy()
        return explain.changes.changes_between(before.state, before.suppose(text, without).state)

    def preview(self, learned: Learned) -> Changes:
        """The conclusions that adding these rules would change, with the stated cells of their target hidden."""
        return explain.changes.preview(self._timeline.present(), learned)

    def _refuse_in_case(self) -> None:
        if self._is_case:
            raise InputError.of("case-rules", "a case cannot change rules", hint="do this to the case's parent")

    # Questions

    def query(self, goal: GoalLike, /, **parameters: Any) -> Answers:
        """Values go in as parameters: `kb.query("祖先(?x, ?y)", x=name)`."""
        state = self._timeline.present()
        query, prepared = queries.prepared(state.program, goal, parameters)
        hints = review_query(state, query, prepared)
        seed = prepared.seed({name: from_python(value) for name, value in parameters.items()})
        try:
            answers = Answers(state, prepared, seed)
        except EvaluationError as error:
            if error.__cause__:  # a Python function may work next time, so what was derived without it must go
                self._timeline.rederive(self.limits, keep=False)
            raise
        answers.hints = hints
        return answers

    def ask(self, goal: GoalLike, /, **parameters: Any) -> Truth:
        return self.query(goal, **parameters).truth

    def why(self, goal: GoalLike, limit: int = 20, /, **parameters: Any) -> Explanation:
        """Explain a yes, a no or an unknown; of many answers, the first `limit`.

        If the goal has a variable `?limit`, the keyword gives its value, as for any other variable.
        """
        if "limit" in parameters and not queries.has_variable(goal, "limit"):
            limit = parameters.pop("limit")
        return explain.why.explain(self.query(goal, **parameters), limit)

    def check(self) -> list[Diagnostic]:
        """The broken constraints and the contradictions, each with its proof."""
        return explain.checking.check(self._timeline.present())

    def consult(self, goal: GoalLike, /, **parameters: Any) -> Consultation:
        """Begin a dialogue that asks the `@ask` questions which can still change the goal's answer."""
        answers = self.query(goal, **parameters)
        return explain.consultation.Consultation(answers.state, answers.question)

    def resume(self, saved: str | os.PathLike[str]) -> Consultation:
        """Go on with a consultation, from the text of its `to_text()` or from the `Path` that it was saved to."""
        return explain.consultation.resumed(self._timeline.present(), saved)

    # The embedding program

    @overload
    def function(self, function: F, /, *, name: str | None = None) -> F: ...
    @overload
    def function(self, /, *, name: str) -> Callable[[F], F]: ...
    def function(self, function: Any = None, /, *, name: str | None = None) -> Any:
        """Let rules call a Python function for a value. It must give the same result for the same arguments."""
        return self._register(store.callbacks.add_function, name, function)

    @overload
    def predicate(self, function: F, /, *, name: str | None = None) -> F: ...
    @overload
    def predicate(self, /, *, name: str) -> Callable[[F], F]: ...
    def predicate(self, function: Any = None, /, *, name: str | None = None) -> Any:
        """Let rules use a Python function as a condition, once its arguments have values."""
        return self._register(store.callbacks.add_predicate, name, function)

    def _register(self, add: Callable[[Draft, str, Any], None], name: str | None, function: Any) -> Any:
        if function is None:
            return partial(self._register, add, name)
        self._refuse_in_case()
        own = name or getattr(function, "__name__", "")
        self._change(f"define {own}", lambda draft: add(draft, own, function))
        return function

    def on(self, pattern: GoalLike, callback: Callable[[Event], object], /, **parameters: Any) -> Callable[[], None]:
        """Call back for each answer to the pattern that a change adds or removes. Returns a function to stop it."""
        store.callbacks.require_plain(callback, "the callback")
        return self._timeline.listen(explain.changes.Watch(self.query(pattern, **parameters).question, callback))

    # Storage

    @property
    def files(self) -> list[Path]:
        """Every file that has been read."""
        return list(self.state.history.stamps)

    @property
    def unsaved(self) -> bool:
        """Whether there are changes that no file holds."""
        return self._timeline.unsaved

    def statements(self) -> Iterator[Statement]:
        """All that it holds, in a form that needs no other file."""
        return store.edits.told(self.state)

    def save(self, path: FilePath) -> None:
        """Write `.kb` text. Whatever happens meanwhile, the file is afterwards the old one or the new one, whole."""
        with self._timeline.lock, collector_paused():
            store.saving.save(self._timeline, Path(path_of(path)))


def load(*paths: FilePath, key: str | None = None, limits: Limits | None = None) -> KnowledgeBase:
    """A knowledge base from rule files and tables. `key` names the key column of a table that is given directly."""
    kb = KnowledgeBase(limits)
    kb.load(*paths, key=key)
    return kb
