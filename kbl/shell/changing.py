"""The REPL's commands that change, list and keep the knowledge base."""

from __future__ import annotations

from collections import Counter
from itertools import chain
from pathlib import Path
from typing import Annotated

from kbl.knowledge import KnowledgeBase
from kbl.logic import statements as st
from kbl.logic.errors import InputError
from kbl.logic.formulas import Atom, Pred, atoms
from kbl.logic.printing import show_name, show_pred
from kbl.logic.values import sorted_rows
from kbl.logic.wording import counted
from kbl.shell.console import harmless, table
from kbl.shell.options import UsageError
from kbl.shell.session import Files, Key, Session


def load(session: Session, files: Files, *, key: Key = None) -> None:
    """Read rule files and tables."""
    session.load(files, key)
    session.console.acknowledge(size_of(session.kb))


def reload(session: Session) -> None:
    """Read the files again, and keep what was told and retracted."""
    session.kb.reload()
    session.console.report(session.kb.diagnostics)
    session.console.acknowledge(size_of(session.kb))


def tell(session: Session, clauses: Annotated[str, "facts and rules"]) -> None:
    """Add facts or rules at this point of a script."""
    session.kb.tell(clauses)
    session.console.report(session.kb.diagnostics)


def retract(
    session: Session, clauses: Annotated[str, "a fact, a rule, a pattern such as p(a, _), or a [label]"]
) -> None:
    """Take facts or rules away."""
    number = session.kb.retract(clauses)
    session.console.report(session.kb.diagnostics)
    session.console.acknowledge(f"retracted {counted(number, 'clause')}")


def undo(session: Session) -> None:
    """Take back the latest change."""
    session.console.note(f"undone: {session.kb.undo()}")


def save(session: Session, file: Annotated[Path | None, "a .kb file; by default the last one saved to"] = None) -> None:
    """Write the whole knowledge base to one file."""
    if not (file := file or next(reversed(session.saved_to), None)):
        raise UsageError.of("usage", "name the file to save to", hint="write :save FILE.kb")
    foreign = file.exists() and file not in session.saved_to and file.resolve() not in session.kb.files
    if foreign and not session.console.confirm(f"Replace {file}?"):
        return
    session.kb.save(session.destination(file, keeps_text=True))
    session.saved_to.append(file)
    session.console.note(f"wrote {file}")


def listing(session: Session, name: Annotated[str, "a predicate"] = "") -> None:
    """List the predicates, or the rules and facts of one."""
    state, preds = session.kb.state, predicates_of(session.kb)
    if not name:
        concluded = Counter(head.pred for rule in state.rules for head in rule.heads)
        rows = [(show_pred(pred), f"{len(state.facts.get(pred, ())):,}", concluded[pred]) for pred in preds]
        session.console.say(table([("predicate", "facts", "rules"), *rows]))
        return
    named = [pred for pred in preds if name in (pred.name, show_name(pred.name), show_pred(pred))]
    if not named:
        raise InputError.of("undefined", f"there is no predicate {name}", hint="see :list")
    named += [pred.denial for pred in named]
    clauses = chain(
        (rule for rule in state.rules if any(head.pred in named for head in rule.heads)),
        (st.Fact(Atom.of(pred, row)) for pred in named for row in sorted_rows(state.facts.get(pred, ()))),
    )
    session.console.write(harmless(f"{clause}\n") for clause in clauses)


def predicates_of(kb: KnowledgeBase) -> list[Pred]:
    state = kb.state
    in_rules = (atom.pred for rule in state.rules for part in (rule.body, *rule.heads) for atom, _ in atoms(part))
    return sorted({Pred(pred.name, pred.arity) for pred in (*state.facts, *state.vocabulary.declared, *in_rules)})


def size_of(kb: KnowledgeBase) -> str:
    return f"{counted(sum(map(len, kb.state.facts.values())), 'fact')}, {counted(len(kb.state.rules), 'rule')}"
