"""`KnowledgeBase`: the face of the engine."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from kbl.engine.goals import Goal, prepare
from kbl.explain.answers import Answers
from kbl.explain.explanation import Explanation
from kbl.explain.why import explain
from kbl.logic.errors import Diagnostic
from kbl.logic.formulas import Formula, Pred
from kbl.logic.learned import Learned
from kbl.logic.limits import Limits
from kbl.logic.statements import Fact, Facts, Rule, Statement
from kbl.logic.truth import Truth
from kbl.logic.values import from_python
from kbl.store.draft import Draft
from kbl.store.history import Batch
from kbl.store.loading import load_file, load_text
from kbl.store.saving import statements_of, write_atomically
from kbl.store.state import State
from kbl.syntax.parser import parse_query, parse_statements

FilePath = str | os.PathLike[str]


class KnowledgeBase:
    def __init__(self, limits: Limits | None = None) -> None:
        self.state = State.empty(limits or Limits())
        self.diagnostics: list[Diagnostic] = []
        """The warnings of the latest change."""
        self._is_case = False

    def _change(self, edit: Callable[[Draft], object]) -> Draft:
        draft = Draft(self.state, overriding=self._is_case)
        edit(draft)
        self.state, self.diagnostics = draft.commit(), draft.diagnostics
        return draft

    def load(self, *paths: FilePath, key: str | None = None) -> list[Statement]:
        """Read rule files and tables. Returns their statements, among them the queries and commands."""
        return self._change(lambda draft: [load_file(draft, Path(path), key) for path in paths]).statements

    def tell(self, text: str) -> None:
        """Add facts, rules and declarations. The text cannot read files."""
        self._change(lambda draft: load_text(draft, text))

    def add(self, knowledge: Learned | Iterable[Statement]) -> None:
        statements = knowledge.statements() if isinstance(knowledge, Learned) else knowledge
        self._change(lambda draft: draft.add(statements))

    def remove(self, knowledge: Learned | Iterable[Statement]) -> None:
        def edit(draft: Draft) -> None:
            for statement in knowledge:
                if isinstance(statement, Rule):
                    draft.rules.pop(statement, None)
                elif isinstance(statement, Fact):
                    draft.remove_rows(statement.atom.pred, [statement.row])
                elif isinstance(statement, Facts):
                    draft.remove_rows(statement.pred, statement.rows)

        self._change(edit)

    def retract(self, text: str) -> None:
        self.remove(parse_statements(text))

    def add_facts(self, name: str, rows: Any) -> None:
        """One fact for each tuple, or for each row of a data frame."""
        if hasattr(rows, "columns"):
            from kbl.store.tabular import add_rows
            from kbl.tables.reading import table_from_frame

            table = table_from_frame(rows, name)
            self._change(lambda draft: add_rows(draft, Pred(name, len(table.columns)), table, None))
        elif facts := [tuple(map(from_python, row)) for row in rows]:
            self._change(lambda draft: draft.add_batch(Batch(Pred(name, len(facts[0])), facts)))

    def add_table(self, name: str, frame: Any, key: str | None = None) -> None:
        from kbl.store.tabular import add_table
        from kbl.tables.reading import table_from_frame

        self._change(lambda draft: add_table(draft, name, table_from_frame(frame, name), key))

    def case(self) -> KnowledgeBase:
        """A private snapshot, to which facts can be added."""
        case = object.__new__(KnowledgeBase)
        case.state, case.diagnostics, case._is_case = self.state, [], True
        return case

    def query(self, goal: str | Formula, /, **parameters: Any) -> Answers:
        """Values go in as parameters: `kb.query("祖先(?x, ?y)", x=name)`."""
        state = self.state
        program, key = state.program, (goal, *parameters)
        prepared: Goal | None = program.memo.get(key)
        if prepared is None:
            prepared = program.memo[key] = prepare(
                program, parse_query(goal).goal if isinstance(goal, str) else goal, parameters
            )
        return Answers(state, prepared, prepared.seed({name: from_python(value) for name, value in parameters.items()}))

    def ask(self, goal: str | Formula, /, **parameters: Any) -> Truth:
        return self.query(goal, **parameters).truth

    def why(self, goal: str | Formula, /, **parameters: Any) -> Explanation:
        return explain(self.query(goal, **parameters), 20)

    def save(self, path: FilePath) -> None:
        write_atomically(Path(path), (f"{statement}\n" for statement in statements_of(self.state)))


def load(*paths: FilePath, key: str | None = None, limits: Limits | None = None) -> KnowledgeBase:
    """A knowledge base from rule files and tables. `key` names the key column of a table that is given directly."""
    kb = KnowledgeBase(limits)
    kb.load(*paths, key=key)
    return kb
