"""Ground goals before and after explanation-based generalisation: `python -m benchmarks.ebg`."""

import random
import time

import kbl
from kbl.learn import ebg

GOALS = 200


def configuring(rng):
    """A machine is ready if any of 60 designs, each three rules deep, fits its parts. In practice one design does."""
    rules = []
    for design in range(60):
        rules += [
            f"slot(m, a) ∧ fits{design}(a, b) ∧ socket(m, b) → ready(m)",
            f"adapts{design}(a, c) ∧ adapts{design}(c, b) → fits{design}(a, b)",
            f"cable{design}(a, b) ∧ a ≠ b → adapts{design}(a, b)",
        ]
    facts = {f"cable{design}": [(rng.randrange(300), rng.randrange(300)) for _ in range(900)] for design in range(59)}
    facts["cable59"] = [(part, part + 1000) for part in range(2000)]
    facts["slot"] = [(machine, machine % 300) for machine in range(GOALS)]
    facts["socket"] = [(machine, machine % 300 + 2000) for machine in range(GOALS)]
    return "\n".join(rules), facts, "ready(?m)", [{"m": machine} for machine in range(GOALS)]


def routing(rng, hops=4):
    """Routes in a network of 20,000 stations, between stations that are some hops apart."""
    rules = "link(x, y) → route(x, y)\nlink(x, z) ∧ route(z, y) → route(x, y)"
    links = {station: rng.sample(range(20_000), 3) for station in range(20_000)}
    goals = []
    for number in range(GOALS):
        start = end = rng.randrange(20_000)
        for _ in range(hops if number else 4):
            end = rng.choice(links[end])
        goals.append({"x": start, "y": end})
    return rules, {"link": [(a, b) for a, ends in links.items() for b in ends]}, "route(?x, ?y)", goals


def routing_elsewhere(rng):
    """The same, but no later goal is like the example, so the learnt rule is tried in vain."""
    return routing(rng, hops=2)


def timed(kb, goal, cases):
    kb.ask(goal, **cases[0])  # plans and indexes are made once, and are not what is compared
    start = time.process_time()
    answers = [kb.ask(goal, **case) for case in cases[1:]]
    return answers, (time.process_time() - start) * 1000 / len(answers)


def main():
    print("| Theory | Goals | Before, ms a goal | After | Learning, ms | Outcome |\n|---|---|---|---|---|---|")
    for workload in (configuring, routing, routing_elsewhere):
        rules, facts, goal, cases = workload(random.Random(0))
        before, after = kbl.KnowledgeBase(), kbl.KnowledgeBase()
        for kb in (before, after):
            for name, rows in facts.items():
                kb.add_facts(name, rows)
            kb.tell(rules)
        example = f"{goal.partition('(')[0]}({', '.join(map(str, cases[0].values()))})"
        start = time.process_time()
        after.add(ebg(after, example))
        learning = (time.process_time() - start) * 1000
        (expected, slow), (answers, quick) = timed(before, goal, cases), timed(after, goal, cases)
        if answers != expected:
            raise SystemExit(f"{workload.__name__}: the learnt rule changed an answer")
        outcome = (
            f"{slow / quick:.1f}× faster" if quick < slow else f"the learnt rule makes it {quick / slow:.2f}× slower"
        )
        print(f"| {workload.__name__} | {len(answers)} | {slow:.3f} | {quick:.3f} | {learning:.0f} | {outcome} |")


if __name__ == "__main__":
    main()
