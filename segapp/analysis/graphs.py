"""A pipeline's graph of superpixels, for NetworkX."""

import networkx
import numpy as np

from segapp.engine.pipeline import Pipeline


def networkx_graph(pipeline: Pipeline) -> "networkx.Graph":
    superpixels, graph = pipeline.superpixels, pipeline.graph
    columns = {
        "mean": np.array(pipeline.node_features),
        "centroid": np.array(superpixels.centroids),
        "area": superpixels.areas.astype(int).tolist(),
        "label": pipeline.node_labels.tolist(),
    }
    result = networkx.Graph()
    for node, values in enumerate(zip(*columns.values(), strict=True), 1):
        result.add_node(node, **dict(zip(columns, values, strict=True)))
    first, second = (graph.topology.pairs + 1).T.tolist()
    result.add_weighted_edges_from(zip(first, second, graph.weights.tolist(), strict=True))
    return result
