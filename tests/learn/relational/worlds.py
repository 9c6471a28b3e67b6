"""Generated backgrounds. Each gives its facts as Prolog text, and the atoms that may serve as examples."""

import itertools


def facts(name, rows):
    return "".join(f"{name}({', '.join(map(str, row))}).\n" for row in rows)


def family(chance, generations=5, width=16):
    levels = [[f"p{level}_{i}" for i in range(width)] for level in range(generations)]
    mothers, fathers = [], []
    for older, younger in itertools.pairwise(levels):
        couples = list(zip(older[::2], chance.sample(older[1::2], width // 2), strict=True))
        for child in younger:
            mother, father = chance.choice(couples)
            mothers.append((mother, child))
            fathers.append((father, child))
    people = [person for level in levels for person in level]
    text = facts("mother", mothers) + facts("father", fathers) + facts("parent", mothers + fathers)
    text += facts("female", zip(people[::2])) + facts("male", zip(people[1::2]))
    text += facts("likes", [chance.sample(people, 2) for _ in people])
    return text, list(itertools.product(people, repeat=2))


def graph(chance, size=60, edges=75):
    nodes = range(size)
    text = facts("edge", [chance.sample(nodes, 2) for _ in range(edges)])
    text += facts("colour", [(node, chance.choice(["red", "green", "blue"])) for node in nodes])
    text += facts("open", [(node,) for node in nodes if chance.random() < 0.7])
    return text, list(itertools.product(nodes, repeat=2))


def lists(chance, count=40):
    """Real lists, with background rules that need their inputs."""
    text = """
        head([H|_], H).
        tail([_|T], T).
        empty([]).
        zero(0).
        successor(X, Y) :- Y is X + 1.
        even(X) :- 0 is X mod 2.
    """
    examples = [[chance.randrange(10) for _ in range(chance.randint(2, 8))] for _ in range(count)]
    return text, list(itertools.product(examples, range(10)))


def people(chance, count=400):
    names = [f"n{i}" for i in range(count)]
    text = facts("age", [(name, chance.randint(1, 90)) for name in names])
    text += facts("income", [(name, chance.randrange(100000) / 10) for name in names])
    text += facts("job", [(name, chance.choice(["cook", "nurse", "pilot", "clerk"])) for name in names])
    text += facts("owes", [(name, chance.choice(names)) for name in names if chance.random() < 0.3])
    return text, list(zip(names))


def trains(chance, count=300):
    text = ""
    for train in range(count):
        for car in (f"c{train}_{i}" for i in range(chance.randint(2, 4))):
            text += f"has_car(t{train}, {car}).\n"
            for choices in ("long", "short"), ("roofed", "bare"), ("two_wheels", "three_wheels"):
                text += f"{chance.choice(choices)}({car}).\n"
            for load in (f"{car}_{i}" for i in range(chance.randint(0, 3))):
                text += f"has_load({car}, {load}). {chance.choice(['ball', 'box', 'cone', 'drum', 'pipe'])}({load}).\n"
    return text, [(f"t{train}",) for train in range(count)]


def molecules(chance, count=200):
    text = ""
    for molecule in range(count):
        atoms = [f"a{molecule}_{i}" for i in range(chance.randint(8, 16))]
        for i, atom in enumerate(atoms):
            text += f"atm(m{molecule}, {atom}, {chance.choice('cccchhnos')}, {chance.randint(-99, 99) / 100}).\n"
            if i:
                other, order = chance.choice(atoms[:i]), chance.choice([1, 1, 2, 3])
                text += facts("bond", [(atom, other, order), (other, atom, order)])
    return text, [(f"m{molecule}",) for molecule in range(count)]


def boards(chance, count=400):
    """Noughts and crosses, with states that are numbered as the squares are."""
    squares = list(itertools.product((1, 2, 3), repeat=2))
    cells = [(state, *square, chance.choice("xxoob")) for state in range(count) for square in squares]
    return facts("cell", cells) + facts("next", [(1, 2), (2, 3)]), list(itertools.product(range(count), "xo"))
