import re
from pathlib import Path

import networkx as nx

import kbl.learn


def test_no_two_families_of_learners_import_each_other():
    imports = nx.DiGraph(
        (path.parent.name, family)
        for path in Path(kbl.learn.__file__).parent.glob("*/*.py")
        for family in re.findall(r"from kbl\.learn\.(\w+)", path.read_text(encoding="utf-8"))
        if family != path.parent.name
    )
    assert nx.is_directed_acyclic_graph(imports)
    assert {family for _, family in imports.edges} == {"common", "datasets", "tabular"}
