"""Builds the conditions of a statement."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from kbl.logic.formulas import FALSE, SET, TRUE, Atom, Compare, Exists, ForAll, Formula, Not, conjoin, disjoin
from kbl.logic.printing import quote
from kbl.logic.terms import Call, Compound, Var
from kbl.syntax.lexer import Lexer
from kbl.syntax.terms import Spelling, TermBuilder, is_variable
from kbl.syntax.tokens import Token, bound_names
from kbl.syntax.trees import Branch, Tree

_PROLOG_SIGNS = {"==": "=", "\\==": "≠", "=:=": "=", "=\\=": "≠", "is": "=", "\\=": "="}
_EVALUATING = {"=:=", "=\\=", "<", ">", "≤", "≥"}


class FormulaBuilder(TermBuilder):
    def __init__(self, lexer: Lexer, tokens: list[Token], spelling: Spelling) -> None:
        super().__init__(lexer, tokens, spelling)
        self._ever_quantified: set[str] = set()
        self._propositions: list[int] = []

    def formula(self, tree: Tree) -> Formula:
        if type(tree) is Branch and tree.kind == "application":
            return self._application(tree)
        match tree:
            case Branch("conjunction", parts):
                return conjoin([self.formula(part) for part in parts])
            case Branch("disjunction", parts):
                return disjoin([self.formula(part) for part in parts])
            case Branch("comparison", parts):
                return conjoin([self._comparison(*parts[i : i + 3]) for i in range(0, len(parts) - 2, 2)])
            case Branch("negation", (_, part)):
                return Not(self.formula(part))
            case Branch("group", (part,)):
                return self.formula(part)
            case Branch("deep", _):
                raise self.too_deep(0)
            case Branch("quantified", _):
                return self._quantified(tree)
            case Branch("implication", (_, arrow, _)):
                hint = "write ¬a ∨ b, or ∀y(a → b). A rule itself has no ? at its end"
                raise self.error(arrow, "nested-arrow", "an arrow cannot stand here", hint)
            case int():
                text = self.tokens[tree].text
                if text in ("true", "false", "⊥") or (text == "fail" and self.spelling == "prolog"):
                    return TRUE if text == "true" else FALSE
                self._propositions.append(tree)
        return self.atom(tree)

    def _application(self, tree: Branch) -> Formula:
        if self.spelling == "prolog" and self.token(tree).text == "forall" and len(pair := _parts(tree.parts[1:])) == 2:
            return Not(conjoin([self.formula(pair[0]), Not(self.formula(pair[1]))]))
        return self.atom(tree)

    def atom(self, tree: Tree) -> Atom:
        applied = type(tree) is Branch and tree.kind == "application"
        if not applied and not self.is_name(tree):
            raise self._not_a_predicate(tree)
        if self.lexer.prolog and (token := self.token(tree)).kind == "NAME" and is_variable(token.text, self.spelling):
            hint = f"start it with a small letter, or write {quote(token.text)}"
            raise self.error(tree, "not-a-predicate", f"{token.text} is a variable, and cannot be a predicate", hint)
        place = self.place(tree)
        return Atom(self.name(tree), self.arguments(tree.parts[1:]) if applied else (), False, place)  # type: ignore[union-attr]

    def _not_a_predicate(self, tree: Tree) -> Exception:
        hint = "compare it with something, or write name(arguments)"
        if isinstance(tree, int) and self.tokens[tree - 1].kind in ("_OR", "_BAR"):
            hint = "for a choice of values write v ∈ {a, b}"
        elif isinstance(tree, Branch) and tree.kind == "operation" and self.token(tree.parts[1]).text in "-^":
            hint = "write ∧ for and" if self.token(tree.parts[1]).text == "^" else "put a hyphenated name in quotes"
        elif self.token(tree).kind == "MINUS":
            hint = "write ¬ for not"
        return self.error(tree, "not-a-predicate", "a value stands here, where a predicate is needed", hint)

    def check_names(self) -> None:
        """Once the statement is built: a name must not mean two things in it."""
        for name in sorted(self._ever_quantified.intersection(self.unquantified)):
            hint = "put brackets around all that the quantifier covers, or use another name"
            message = f"{name} stands outside the scope of its quantifier"
            raise self.error(self.unquantified[name], "out-of-scope", message, hint)
        for position in self._propositions:
            name = self.tokens[position].text
            if name in self.unquantified and is_variable(name, self.spelling):
                hint = f"compare it with something (≥ is also written >=); for a predicate write {quote(name)}"
                raise self.error(position, "not-a-predicate", f"the variable {name} stands as a predicate", hint)

    @contextmanager
    def _scope(self, names: list[str]) -> Iterator[None]:
        self.quantified += names
        self._ever_quantified.update(names)
        yield
        del self.quantified[-len(names) :]

    def _quantified(self, tree: Branch) -> Formula:
        universal = "∀" in self.token(tree).text
        names: list[str] = []
        inside: Tree = tree
        while isinstance(inside, Branch) and inside.kind in ("quantified", "group"):
            if inside.kind == "quantified":
                if ("∀" in self.token(inside).text) != universal:
                    break
                names += bound_names(self.token(inside).text)
            inside = inside.parts[-1]
        with self._scope(names):
            if not universal:
                return Exists(tuple(map(Var, names)), self.formula(inside))
            match inside:
                case Branch("implication", (premise, arrow, conclusion)):
                    if self.token(arrow).kind != "IMPLIES":
                        premise, conclusion = conclusion, premise
                    return ForAll(tuple(map(Var, names)), self.formula(premise), self.formula(conclusion))
                case Branch("negation", (_, part)):
                    return Not(Exists(tuple(map(Var, names)), self.formula(part)))
        raise self.error(tree, "forall-shape", "∀ needs to say what it ranges over", "write ∀y(kind(y) → …)")

    def _comparison(self, left: Tree, sign: Tree, right: Tree) -> Formula:
        text = self.token(sign).sign
        op = _PROLOG_SIGNS.get(text, text)
        evaluating = self.spelling != "prolog" or text in _EVALUATING
        sides = [self.term(left, evaluating)]
        if op in "∈∉" and isinstance(right, Branch) and right.kind == "set":
            sides.append(Call(SET, self.arguments(right.parts)))
        else:
            sides.append(self.term(right, evaluating or text == "is"))
        if text in ("is", "=:=", "=\\="):
            for side in (1,) if text == "is" else (0, 1):
                if type(sides[side]) in (Var, Compound, str):
                    sides[side] = Call("eval", (sides[side],))
        compare = Compare(op, sides[0], sides[1], self.place(sign))
        return Not(compare) if text == "\\=" else compare


def _parts(arguments: tuple[Tree, ...]) -> tuple[Tree, ...]:
    return arguments[0].parts if arguments and isinstance(arguments[0], Branch) else ()
