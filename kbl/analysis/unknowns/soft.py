"""A possible row may hold `ANY`. A variable that may do so is *soft*; the others are *firm*."""

from __future__ import annotations

from kbl.analysis.choices import Choice
from kbl.analysis.core import Apply, Arg, Goal, Same
from kbl.logic.builtins import COMPARISONS, ONE_OF
from kbl.logic.terms import ANY, Var


def is_any(arg: Arg) -> Same:
    return Same((arg, ANY))


def not_any(arg: Arg) -> Apply:
    return Apply((arg, ANY), None, COMPARISONS["≠"])


def unless_any(soft: list[Arg], goals: list[Goal], otherwise: list[Goal]) -> list[Goal | Choice]:
    """`goals` when none of the soft arguments is ANY, `otherwise` when one is."""
    if not soft:
        return list(goals)
    return [Choice([[*map(not_any, soft), *goals], *([is_any(arg), *otherwise] for arg in soft)])]


class SoftBody:
    """A body being written, in which each variable of the original rule has the narrowest value met so far."""

    def __init__(self) -> None:
        self.body: list[Goal | Choice] = []
        self._current: dict[Var, Arg] = {}
        self._soft: set[Arg] = {ANY}
        self._serial = 0

    def _value(self, arg: Arg) -> Arg:
        return self._current.get(arg, arg) if type(arg) is Var else arg

    def _fresh(self, soft: bool) -> Var:
        self._serial += 1
        var = Var(f"#p{self._serial}")
        if soft:
            self._soft.add(var)
        return var

    def _target(self, arg: Arg, wild: bool) -> Arg:
        """What a goal that yields a value for `arg`, perhaps ANY if `wild`, should put in its place."""
        if type(arg) is Var and arg not in self._current:
            self._current[arg] = arg
            if wild:
                self._soft.add(arg)
            return arg
        known = self._value(arg)
        if known not in self._soft and not wild:
            return known
        found = self._fresh(wild)
        if type(known) is not Var and known is not ANY:
            self.body.append(Apply((known, ANY), found, ONE_OF))
        elif known not in self._soft:
            self.body.append(Choice([[Same((found, known))], [is_any(found)]]))
        elif not wild:
            self.body += unless_any([known], [Same((found, known))], [])
            self._current[arg] = found
        else:
            both = self._current[arg] = self._fresh(soft=True)
            agree = [Same((found, known)), Same((both, known))]
            self.body.append(
                Choice([agree, [is_any(known), Same((both, found))], [is_any(found), Same((both, known))]])
            )
        return found
