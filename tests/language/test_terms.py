"""Equal compounds are one object for as long as anyone holds one."""

import gc
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

from kbl.logic.terms import Compound, make_list


def test_a_dropped_compound_lets_go_of_its_arguments():
    inner = Compound("inner", (1,))
    outer, watched = make_list(range(100_000), inner), weakref.ref(inner)
    assert Compound.of_values("inner", [(1,), (1,)]) == [inner, inner]
    del inner, outer
    gc.collect()
    assert watched() is None


def test_threads_that_make_and_drop_the_same_compounds_agree():
    def churn(_):
        return all(Compound("shared", (i % 3,)) is Compound("shared", (i % 3,)) for i in range(10_000))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert all(pool.map(churn, range(4)))
    finally:
        sys.setswitchinterval(interval)


def test_python_ends_quietly_while_compounds_are_held():
    script = "import kbl; kb = kbl.KnowledgeBase(); kb.tell('p([1, f(2)]).'); kb.query('p([?h | ?t]) ∧ last(?t, _)')"
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert not ended.stderr
