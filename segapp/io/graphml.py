"""The superpixel graph as GraphML, for Gephi, Cytoscape or NetworkX."""

from pathlib import Path

from segapp.engine.result import Result
from segapp.io.atomic import writing
from segapp.io.methods import method_record


def save_graph(path: Path, result: Result) -> None:
    import networkx

    graph = result.to_networkx()
    graph.graph["segapp"] = method_record(result.settings, result.pipeline.model)
    for _, node in graph.nodes(data=True):  # GraphML holds no arrays
        node.update(zip("zyx", node.pop("centroid").tolist(), strict=True))
        node.update((f"mean_{i}", value) for i, value in enumerate(node.pop("mean").tolist()))
    with writing(path, [result.image.path]) as draft:
        networkx.write_graphml(graph, draft)
