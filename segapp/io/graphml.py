"""The superpixel graph as GraphML, for Gephi, Cytoscape or NetworkX."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from segapp.io.atomic import writing

if TYPE_CHECKING:
    from networkx import Graph


def save_graph(path: Path, graph: "Graph", record: str, keep: Iterable[Path | None] = ()) -> None:
    import networkx

    graph.graph["segapp"] = record
    for _, node in graph.nodes(data=True):  # GraphML holds no arrays
        node.update(zip("zyx", node.pop("centroid").tolist(), strict=True))
        node.update((f"mean_{i}", value) for i, value in enumerate(node.pop("mean").tolist()))
    with writing(path, keep) as draft:
        networkx.write_graphml(graph, draft)
