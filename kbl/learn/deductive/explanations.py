"""Proves an example with the engine, down to the operational predicates."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from itertools import product

import networkx as nx

from kbl.engine.goals import Goal, prepare
from kbl.explain.failures import Failures
from kbl.explain.nearest import Mark
from kbl.explain.steps import Step, steps_below
from kbl.knowledge import KnowledgeBase
from kbl.learn.common.branches import Branch, branches_of, concluding
from kbl.learn.deductive.goals import with_rules
from kbl.logic.errors import LearningError, LimitError
from kbl.logic.formulas import Atom, Compare, Exists, Not, Pred, conjoin, exposed_variables, variables
from kbl.logic.statements import Fact
from kbl.logic.terms import Term, Var
from kbl.logic.truth import Truth
from kbl.logic.unify import substitute
from kbl.logic.values import sorted_rows
from kbl.store.dependents import Theory

MAX_STEPS = 200
"""Rule applications in one explanation."""
MAX_EXPLANATIONS = 1000
_MAX_WORK = 200_000
_UNPROVED = ("failed", "missing", "unknown")


@dataclass(frozen=True, eq=False)
class Inference:
    """One use of a rule."""

    branch: Branch
    binding: Mapping[Var, Term]
    premises: tuple[Atom | None, ...]
    """For each condition, the atom that has to be explained in turn; None where the explanation stops."""


@dataclass(frozen=True, eq=False)
class Proof:
    inference: Inference
    below: tuple[Proof | None, ...]
    shape: int
    """Equal for proofs that use the same rules in the same way, which therefore give the same rule."""
    steps: int


def _too_large(goal: Atom, what: str) -> LimitError:
    return LimitError.of("too-large", f"{goal} has {what}", hint="declare more predicates @operational")


class Explainer:
    def __init__(self, kb: KnowledgeBase, goal: Atom, operational: Container[Pred]) -> None:
        state = kb.state
        theory = Theory(state.rules, state.vocabulary, state.facts)
        self._goal, self._facts = goal, state.facts
        if goal.pred not in theory.by_head:
            message = f"no rule concludes {goal.pred}, so nothing explains {goal}"
            raise LearningError.of("no-theory", message, hint="load the rules that define it")
        whole = with_rules(kb, theory.rules)
        _require_proof(whole, goal)
        self._unfolded = {
            pred
            for pred in whole.state.program.reach(goal.pred).preds
            if pred in theory.by_head and pred not in operational and all(map(theory.may_skip, theory.by_head[pred]))
        }
        split = dict.fromkeys(rule for pred in sorted({goal.pred, *self._unfolded}) for rule in theory.by_head[pred])
        self._branches = {own.rule: own for rule in split for own in branches_of(rule, state.vocabulary.functions)}
        self._kb = with_rules(kb, [*(rule for rule in theory.rules if rule not in split), *self._branches])
        self._shapes: dict[object, int] = {}
        self._goals: dict[Branch, tuple[Goal, list[str]]] = {}
        self._work = 0

    def shortest(self) -> Proof:
        """The proof that `why` shows."""
        graph: nx.DiGraph[Atom] = nx.DiGraph()
        waiting: list[tuple[Atom, Step]] = [(self._goal, self._kb.why(self._goal).roots[0])]
        while waiting:
            atom, step = waiting.pop()
            if not graph.nodes.get(atom):
                assert step.rule is not None and step.binding is not None
                inference = self._inference(self._branches[step.rule], step.binding)
                self._record(graph, atom, [inference])
                steps = {premise.claim: premise for premise in step.premises}
                waiting += ((premise, steps[premise]) for premise in inference.premises if premise)
        return self._proofs(graph)[0]

    def every(self) -> list[Proof]:
        """One proof of each shape in which no atom rests on itself, the shortest first."""
        graph: nx.DiGraph[Atom] = nx.DiGraph()
        waiting = [self._goal]
        while waiting:
            if not graph.nodes.get(atom := waiting.pop()):
                self._record(graph, atom, list(self._inferences(atom)))
                waiting += graph.successors(atom)
        return self._proofs(graph)

    def _record(self, graph: nx.DiGraph[Atom], atom: Atom, inferences: list[Inference]) -> None:
        graph.add_node(atom, inferences=inferences)
        graph.add_edges_from((atom, premise) for own in inferences for premise in own.premises if premise)
        if len(graph) > 10 * MAX_STEPS:
            raise _too_large(self._goal, f"explanations that pass through more than {10 * MAX_STEPS} conclusions")

    def _inference(self, branch: Branch, binding: Mapping[Var, Term]) -> Inference:
        premises: list[Atom | None] = []
        for part in branch.conditions:
            atom = substitute(part, binding) if isinstance(part, Atom) and part.pred in self._unfolded else None
            stops = atom is None or variables(atom) or atom.args in self._facts.get(atom.pred, ())
            premises.append(None if stops or branch.pinned.intersection(variables(part)) else atom)
        return Inference(branch, binding, tuple(premises))

    def _inferences(self, atom: Atom) -> Iterator[Inference]:
        """A way that ends in an error is no explanation, and does not hide those that are."""
        for branch in self._branches.values():
            if branch.head.pred == atom.pred:
                goal, names = self._goals.get(branch) or self._goals.setdefault(branch, self._prepared(branch))
                seed = goal.seed(dict(zip(names, Fact(atom).row, strict=True)))
                found = self._kb.state.outcomes.view(goal.pred).solve(goal.pred, goal.bound, [seed])
                for row in sorted_rows(found.certain):
                    yield self._inference(branch, {Var(name): row[i] for name, i in goal.answer.items()})

    def _prepared(self, branch: Branch) -> tuple[Goal, list[str]]:
        body, names = concluding(branch.head, conjoin(branch.conditions))
        needed = variables(branch.head, *(part for part in branch.conditions if isinstance(part, Atom | Compare)))
        hidden = [var for var in exposed_variables(*branch.conditions) if var in branch.pinned or var not in needed]
        return prepare(self._kb.state.program, Exists(tuple(hidden), body) if hidden else body, names), names

    def _proofs(self, graph: nx.DiGraph[Atom]) -> list[Proof]:
        cycles = nx.condensation(graph)
        known: dict[tuple[Atom, frozenset[Atom]], list[Proof]] = {}

        def proofs_of(atom: Atom, above: frozenset[Atom]) -> list[Proof]:
            above &= cycles.nodes[cycles.graph["mapping"][atom]]["members"]
            if atom in above:
                return []
            if len(above) > MAX_STEPS:
                raise _too_large(self._goal, f"an explanation of more than {MAX_STEPS} steps")
            if (atom, above) not in known:
                found: dict[int, Proof] = {}
                for inference in graph.nodes[atom]["inferences"]:
                    options = [proofs_of(own, above | {atom}) if own else [None] for own in inference.premises]
                    self._spend(len(found))
                    for below in product(*options):
                        proof = self._proof(inference, below)
                        found.setdefault(proof.shape, proof)
                        self._spend(len(found))
                known[atom, above] = sorted(found.values(), key=lambda proof: proof.steps)
            return known[atom, above]

        for component in reversed(list(nx.topological_sort(cycles))):  # lower atoms first keeps the recursion shallow
            if len(members := cycles.nodes[component]["members"]) == 1:
                proofs_of(next(iter(members)), frozenset())
        return proofs_of(self._goal, frozenset())

    def _proof(self, inference: Inference, below: tuple[Proof | None, ...]) -> Proof:
        steps = 1 + sum(proof.steps for proof in below if proof)
        if steps > MAX_STEPS:
            raise _too_large(self._goal, f"an explanation of more than {MAX_STEPS} steps")
        shape = inference.branch, tuple(proof and proof.shape for proof in below)
        return Proof(inference, below, self._shapes.setdefault(shape, len(self._shapes)), steps)

    def _spend(self, found: int) -> None:
        self._work += 1
        if found > MAX_EXPLANATIONS or self._work > _MAX_WORK:
            raise _too_large(self._goal, f"too many explanations to list (the limit is {MAX_EXPLANATIONS})")


def _require_proof(theory: KnowledgeBase, goal: Atom) -> None:
    if (truth := theory.ask(goal)) is Truth.YES:
        return
    why_not = theory.why(goal)
    if truth is Truth.UNKNOWN:  # that explanation is only of the rules that might yet hold
        failures = Failures(theory.state)
        failed = [miss for miss in failures.misses(goal) if Mark.FAILS in miss.trial.marks.values()]
        why_not.roots[0].premises += failures.attempts(goal, failed)
    unproved = [step for step in steps_below(why_not.roots) if step.kind in _UNPROVED]
    negated = {below for step in unproved if isinstance(step.claim, Not) for below in steps_below(step.premises)}
    unproved = [step for step in unproved if step not in negated]
    deepest = [step for step in unproved if set(unproved).isdisjoint(steps_below(step.premises))]
    subgoals = ", ".join(dict.fromkeys(str(step.claim) for step in deepest))
    tree = "".join(f"\n    {line}" for line in str(why_not).splitlines())
    message = f"the theory does not explain {goal}; these subgoals could not be proved: {subgoals}{tree}"
    raise LearningError.of("incomplete-theory", message, hint="add the facts or rules that are missing")
