import networkx as nx
import pytest


@pytest.fixture
def graph_of():
    """A plain graph from (tail, head) or (tail, head, label) edges. A node's text is its name."""

    def graph_of(*edges, roots=None, **attributes):
        graph = nx.DiGraph(roots=roots or [edges[0][0]])
        for tail, head, *label in edges:
            graph.add_nodes_from((node, {"text": str(node)}) for node in (tail, head))
            graph.add_edge(tail, head, **dict(zip(["label"], label, strict=False)))
        for name, values in attributes.items():
            nx.set_node_attributes(graph, values, name)
        return graph

    return graph_of


@pytest.fixture
def hostile():
    return '<script>document.title="run"</script><img src=x onerror="f()"> &amp; \\N "] \\'
