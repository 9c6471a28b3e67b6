"""The error for a built-in or a Python function that had no result."""

from __future__ import annotations

from typing import Any

from kbl.analysis.core import Apply, CoreRule, Reduce, describe
from kbl.analysis.unregistered import Unregistered
from kbl.logic.builtins import CallbackFailure
from kbl.logic.errors import EvaluationError, KblError
from kbl.logic.formulas import variables
from kbl.logic.printing import show
from kbl.logic.statements import Rule
from kbl.logic.terms import ANY, Row, Var


def fault_error(
    fault: Exception, goal: Apply | Reduce, args: Row, rule: CoreRule, binding: dict[Var, Any]
) -> EvaluationError:
    """It names the rule and the values."""
    source = rule.source
    written = variables(source.body, *source.heads) if source else []
    known = [var for var in written if binding.get(var, ANY) is not ANY and not var.anonymous]
    values = " with " + ", ".join(f"{var.name} = {show(binding[var])}" for var in known) if known else ""
    return rule_error(fault, source, _call(goal, args), values)


def rule_error(fault: BaseException, source: Rule | None, call: str = "a call", values: str = "") -> EvaluationError:
    """What a Python function raised is its `__cause__`."""
    reason, hint = str(fault), "add a condition that rules these values out"
    if isinstance(fault, Unregistered):
        reason, hint = f"it is a Python {fault}, and none is registered", f"define it in Python with @kb.{fault}"
    elif isinstance(fault, CallbackFailure):
        cause = fault.__cause__
        raised = f"an error: {cause.diagnostics[0].message}" if isinstance(cause, KblError) else repr(cause)
        reason, hint = f"it raised {raised}", "correct the Python function, or " + hint
    elif "not supported between" in reason:
        reason = "only numbers can be ordered against numbers, and text against text"
    message = f"{call} fails in {describe(source)}{values}: {reason}"
    error = EvaluationError.of("evaluation", message, source.place if source else None, hint)
    error.__cause__ = fault.__cause__
    return error


def _call(goal: Apply | Reduce, args: Row) -> str:
    name = goal.builtin.name.removeprefix("¬")
    if isinstance(goal, Reduce):
        return name
    if len(args) == 2 and not name.isidentifier():
        return f" {name} ".join(map(show, args))
    return f"{name}({', '.join(map(show, args))})"
