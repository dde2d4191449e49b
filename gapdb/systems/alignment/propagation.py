"""The induced propagation graph (section 6.2.2)."""

import networkx as nx

FORWARD, REVERSE = "forward", "reverse"


def build_propagation_graph(connectivity: nx.DiGraph) -> nx.MultiDiGraph:
    """Return each edge of `connectivity` and its reverse, weighted by the inverse of the source's degree."""
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(connectivity)
    for source, target in connectivity.edges:
        graph.add_edge(source, target, FORWARD, weight=1 / connectivity.out_degree(source))
        graph.add_edge(target, source, REVERSE, weight=1 / connectivity.in_degree(target))
    return graph
