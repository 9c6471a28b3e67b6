"""Why is a dog an animal? Reasons over all the nouns of Princeton's WordNet 3.0.

    python examples/wordnet.py [path/to/data.noun]

Debian and Ubuntu have the data in the package wordnet-base.
"""

import sys
from pathlib import Path

import kbl

NOUNS = Path("/usr/share/wordnet/data.noun")

RULES = """
[direct]     kind_of(x, y) → is_a(x, y)
[transitive] kind_of(x, y) ∧ is_a(y, z) → is_a(x, z)
"""


def read_hypernyms(path=NOUNS):
    """Yields (kind, more general kind). A meaning is named by its first word and its number, as in dog.02084071."""
    lines = path.read_text(encoding="utf-8").splitlines()
    records = [line.partition(" | ")[0].split() for line in lines if not line.startswith(" ")]
    names = {fields[0]: f"{fields[4]}.{fields[0]}" for fields in records}
    for fields in records:
        pointers = fields[5 + 2 * int(fields[3], 16) :]  # they follow the words, four fields each
        for symbol, target in zip(pointers[0::4], pointers[1::4], strict=True):
            if symbol in ("@", "@i"):  # a kind of, an instance of
                yield names[fields[0]], names[target]


def main(path):
    kb = kbl.KnowledgeBase()
    kb.add_facts("kind_of", list(read_hypernyms(path)))
    kb.tell(RULES)
    print(f"{len(kb.query('is_a(?x, ?y)')):,} ancestor pairs\n")
    print(kb.why("is_a(?x, ?y)", x="dog.02084071", y="animal.00015388"))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else NOUNS)
