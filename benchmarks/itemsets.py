"""Frequent itemsets beside mlxtend and pyfim: python -m benchmarks.itemsets [supermarket.arff]

Each system starts from the table in its own form in memory, and its quickest algorithm counts. kbl's time includes
taking the items out of the knowledge base. Every itemset and its count must agree with pyfim's.
"""

import sys
import time
from pathlib import Path

import fim
import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import apriori, fpgrowth

import kbl
from benchmarks.processes import print_header, print_row
from kbl.learn.discovery.baskets import transactions_of
from kbl.learn.discovery.itemsets import unpack
from kbl.learn.discovery.mining import frequent

SUPERMARKET = Path("/usr/share/doc/weka/examples/supermarket.arff")  # where Debian's weka package puts it


def timed(run, times):
    seconds = []
    for _ in range(times):
        start = time.process_time()
        result = run()
        seconds.append(time.process_time() - start)
    return result, min(seconds)


def sparse_baskets(baskets=50_000, things=1000, bundles=300):
    """Each basket is a few bundles of things that are bought together."""
    rng = np.random.default_rng(0)
    contents = [rng.integers(things, size=rng.integers(2, 7)).tolist() for _ in range(bundles)]
    picks = (bundles * rng.random((baskets, 3)) ** 2).astype(int)
    kb = kbl.KnowledgeBase()
    kb.add_facts("bought", pd.DataFrame((b, t) for b, own in enumerate(picks) for pick in own for t in contents[pick]))
    return kb


def compare(name, kb, support, ignore=()):
    def with_kbl():
        return frequent(transactions_of(kb, None, None, None, (), ignore, bands=4), support)

    (among, itemsets, _), ours = timed(with_kbl, 5)
    flags = np.zeros((len(among), len(among.items)), bool)
    for item, bits in enumerate(among.bits):
        flags[unpack(bits), item] = True
    frame, lists = pd.DataFrame(flags), [np.flatnonzero(row).tolist() for row in flags]
    least = int(np.ceil(support * len(among)))
    by_pyfim = [timed(lambda mine=mine: mine(lists, supp=-least), 3) for mine in (fim.eclat, fim.fpgrowth)]
    by_mlxtend = [
        timed(lambda: fpgrowth(frame, support), 1),
        timed(lambda: apriori(frame, support, low_memory=True), 1),
    ]

    found = {
        (frozenset(itemsets.members(depth, index)), count)
        for depth, level in enumerate(itemsets.levels)
        for index, count in enumerate(level.count.tolist())
    }
    assert all(found == {(frozenset(items), count) for items, count in result} for result, _ in by_pyfim)
    assert all(len(result) == len(found) for result, _ in by_mlxtend)
    peers = [min(seconds for _, seconds in runs) for runs in (by_mlxtend, by_pyfim)]
    print_row(name, support, f"{len(found):,}", f"{ours:.3f}", *(f"{s:.3f} ({s / ours:.1f}×)" for s in peers))


if __name__ == "__main__":
    print_header("Data", "Support", "Itemsets", "kbl seconds", "mlxtend", "pyfim")
    compare("supermarket", kbl.load(sys.argv[1] if sys.argv[1:] else SUPERMARKET), 0.05, ["total"])
    compare("50,000 generated baskets", sparse_baskets(), 0.005)
