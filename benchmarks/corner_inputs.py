"""Seeded inputs for `benchmarks.corners`. Each is the text of a file with `size` rows, examples or rules."""

import numpy as np
import polars as pl


def orders(size):
    """Prices, dates, a few hundred towns, gaps and noise: what an export from a shop looks like."""
    rng = np.random.default_rng(size)
    price, items = rng.lognormal(3.5, 0.9, size).round(2), rng.poisson(2, size) + 1
    channel = rng.choice(["web", "app", "phone", "shop"], size, p=[0.5, 0.3, 0.05, 0.15])
    risk = (price > 60) * 2.5 + (channel == "app") * items * 0.6 + rng.logistic(size=size)
    return pl.DataFrame(
        {
            "order_no": rng.permutation(size) + 70_000,
            "day": np.datetime64("2024-01-01") + rng.integers(700, size=size),
            "town": np.char.add("town", (rng.zipf(1.3, size) % 300).astype(str)),
            "channel": channel,
            "paid_by": np.where((channel == "shop") & (rng.random(size) < 0.95), "cash", "card"),
            "price": price,
            "items": items,
            "weight": (items * rng.gamma(3, 0.4, size)).round(3),
            "age": pl.Series(np.where(rng.random(size) < 0.2, np.nan, rng.integers(18, 90, size)), nan_to_null=True),
            "member": rng.choice(["是", "否"], size),
            "outcome": np.select([risk > 3.5, risk > 1.8], ["returned", "exchanged"], "kept"),
        }
    ).write_csv()


def survey(size):
    """Twelve answers out of five, which lean on two hidden opinions, and a vote."""
    rng = np.random.default_rng(size)
    opinions = rng.normal(size=(2, size))
    answers = (opinions[np.arange(12) % 2] + rng.normal(size=(12, size)) + 2.5).clip(0, 4).astype(int)
    words = np.array(["never", "seldom", "sometimes", "often", "always"])
    vote = np.where(opinions.sum(axis=0) > 0, "for", "against")
    return pl.DataFrame({f"q{i}": words[own] for i, own in enumerate(answers)} | {"vote": vote}).write_csv()


def switches(size):
    """Damaged copies of three patterns of 40 bits."""
    rng = np.random.default_rng(size)
    bits = rng.integers(2, size=(3, 40))[rng.integers(3, size=size)] ^ (rng.random((size, 40)) < 0.05)
    return pl.DataFrame(bits, schema=[f"bit{i}" for i in range(40)]).write_csv()


def receipts(size):
    """A row for each thing in each basket. A few of 5,000 things are popular, and each brings the next along."""
    rng = np.random.default_rng(size)
    baskets, things = rng.integers(size // 8, size=size // 2), rng.zipf(1.2, size // 2) % 5000
    along = np.where(rng.random(len(things)) < 0.7, things + 1, rng.integers(5000, size=len(things)))
    columns = {"receipt": np.tile(baskets, 2), "thing": np.char.add("sku", np.append(things, along).astype(str))}
    return pl.DataFrame(columns).unique(maintain_order=True).write_csv()


def readings(size):
    """A gas law, measured to about one part in 200."""
    rng = np.random.default_rng(size)
    moles, kelvin, litres = (rng.uniform(low, high, size).round(2) for low, high in [(1, 5), (250, 400), (5, 50)])
    pressure = (8.314 * moles * kelvin / litres * rng.normal(1, 0.005, size)).round(1)
    return pl.DataFrame({"moles": moles, "kelvin": kelvin, "litres": litres, "pressure": pressure}).write_csv()


def towers(size):
    """Scenes of five blocks. A tower is good if a red block stands on its base."""
    rng, lines = np.random.default_rng(size), []
    for _ in range(size):
        colours, shapes = rng.choice(["red", "blue", "green"], 5), rng.choice(["cube", "drum", "slab"], 5)
        scene = [f"colour(b{i}, {colours[i]}) ∧ shape(b{i}, {shapes[i]})" for i in range(5)]
        scene += [f"on(b{i + 1}, b{i})" for i in range(4)]
        lines.append(f"@example {' ∧ '.join(scene)} → {'¬' * (colours[1] != 'red')}good(b0)")
    return "\n".join(lines)


def days(size):
    """Eight attributes of a day, of which three decide. One day in four is made to fit."""
    rng, lines = np.random.default_rng(size), []
    for number in range(size):
        values = rng.integers(3, size=8) * ((np.arange(8) > 2) | bool(number % 4))
        scene = " ∧ ".join(f"aspect{i}(d, level{value})" for i, value in enumerate(values))
        lines.append(f"@example {scene} → {'¬' * bool(values[:3].any())}fine(d)")
    return "\n".join(lines)


def staff(size):
    """A firm with `size` people, a theory of who may sign for whom, and examples of who works under a pilot."""
    rng = np.random.default_rng(size)
    bosses, jobs = (np.arange(size) * rng.uniform(0.2, 0.6, size)).astype(int), rng.integers(4, size=size)
    names = ["pilot", "clerk", "cook", "guard"]
    lines = [f"job(p{i}, {names[job]}). pay(p{i}, {rng.integers(20, 90)})." for i, job in enumerate(jobs)]
    lines += [f"boss(p{bosses[i]}, p{i})." for i in range(1, size)]
    lines += [f"@example {'¬' * bool(jobs[bosses[i]])}crew(p{i})" for i in range(1, size, 2)]
    lines += ["boss(x, y) → over(x, y)", "over(x, y) ∧ boss(y, z) → over(x, z)"]
    lines += ["over(x, y) ∧ pay(y, n) ∧ n * 2 > 30 → signs(x, y)", f"boss(p{size - 1}, new). pay(new, 50)."]
    return "\n".join(lines)


def policy(size):
    """`size` rules in groups of five, with negation and counting, and twenty facts for each rule."""
    rng, lines = np.random.default_rng(size), ["@input link/2, score/2"]
    lines += [f"link(u{a}, u{b}). score(u{a}, {b % 100})." for a, b in rng.integers(size * 5, size=(size * 10, 2))]
    for i in range(size // 5):
        lines += [
            f"score(x, n) ∧ n > {rng.integers(100)} → high{i}(x)",
            f"link(x, y) ∧ high{i}(y) ∧ ¬high{i // 2}(x) → exposed{i}(x)",
            f"high{i}(x) ∧ count{{y : link(x, y)}} > {i % 4} → exposed{i}(x)",
            f"exposed{i}(x) ∧ score(x, n) ∧ n < {rng.integers(100)} → flagged{i}(x, n)",
            f"flagged{i}(x, _) → review{i % 10}(x, {i})",
        ]
    return "\n".join(lines)


def route(size):
    """A proof with `size` steps."""
    roads = [f"road(s{i}, s{i + 1})." for i in range(size - 1)]
    return "\n".join([*roads, f"road(s{size - 1}, end). reached(s0).", "reached(x) ∧ road(x, y) → reached(y)"])
