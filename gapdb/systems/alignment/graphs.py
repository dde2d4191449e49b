"""Answer graphs (section 5.1): phrases as nodes, predicates as directed edges."""

from collections.abc import Iterable, Mapping

import networkx as nx

from gapdb.domain.analyses import Triple


def build_answer_graph(triples: Iterable[Triple], clusters: Mapping[str, int] | None = None) -> nx.MultiDiGraph:
    """Nodes are lower-case phrases. An edge's `label` is its predicate's index in `clusters`, else the predicate.

    The dummy node of a missing object takes no part in an alignment (definition 5), so such a
    triple is kept on its subject, as one of its `intransitives`.
    """
    graph = nx.MultiDiGraph()

    def add_phrase_node(text: str, start: int | None, end: int | None) -> str:
        if text.lower() not in graph:
            graph.add_node(text.lower(), text=text, start=start, end=end, intransitives=[])
        return text.lower()

    for triple in triples:
        subject = add_phrase_node(triple.subject, triple.subject_start, triple.subject_end)
        if triple.object:
            object_node = add_phrase_node(triple.object, triple.object_start, triple.object_end)
            predicate = (triple.predicate or "").lower()
            graph.add_edge(subject, object_node, triple=triple, label=clusters[predicate] if clusters else predicate)
        elif triple.predicate:
            graph.nodes[subject]["intransitives"].append(triple)
    return graph
