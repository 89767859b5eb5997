import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from segapp.engine.graph.topology import connect
from segapp.engine.graph.weights import Graph
from segapp.engine.spectral.kmeans import cluster_embedding
from segapp.engine.spectral.ncut import grow_tree, sweep_fiedler
from segapp.engine.spectral.spectrum import find_spectrum

SEEDS = st.integers(0, 10_000)
ROOT = np.sqrt(17)


def as_graph(reference):
    edges = list(reference.edges(data="weight", default=1.0))
    pairs = np.array([edge[:2] for edge in edges], np.int32).reshape(-1, 2)
    return Graph(connect(len(reference), pairs), np.array([edge[2] for edge in edges], float))


def triangles(count, joined=True):
    reference = nx.disjoint_union_all([nx.complete_graph(3)] * count)
    reference.add_edges_from((3 * i - 1, 3 * i) for i in range(1, count) if joined)
    return reference


def crumbling_grid(seed):
    """A grid whose weights span hundreds of decades, as a small σ makes them."""
    rng = np.random.default_rng(seed)
    reference = nx.convert_node_labels_to_integers(nx.grid_2d_graph(*rng.integers(8, 24, 2)))
    values = rng.normal(size=len(reference)) + 30 * (rng.random(len(reference)) < 0.15)
    sigma = 10 ** rng.uniform(-1.5, 2)
    for u, v, data in reference.edges(data=True):
        data["weight"] = np.exp(-((values[u] - values[v]) ** 2) / sigma)
    return reference


@pytest.mark.parametrize(
    ("reference", "exact"),
    [
        (nx.complete_graph(7), [0] + [7] * 6),
        (nx.complete_graph(130), [0] + [130] * 9),
        (nx.cycle_graph(400), np.sort(2 - 2 * np.cos(2 * np.pi * np.arange(400) / 400))[:21]),
        (nx.path_graph(500), 2 - 2 * np.cos(np.pi * np.arange(20) / 500)),
        (triangles(2), [0, (5 - ROOT) / 2, 3, 3, 3, (5 + ROOT) / 2]),
        (triangles(2, joined=False), [0, 0, 3, 3, 3, 3]),
        (triangles(3), [0, 0.208712, 0.697224, 3, 3, 3, 3, 4.302776, 4.791288]),
    ],
)
def test_exact_spectra(reference, exact):
    values = find_spectrum(as_graph(reference), "weighted", len(exact)).values
    np.testing.assert_allclose(values, exact, atol=1e-6)


def test_two_triangles_part_at_their_bridge():
    graph = as_graph(triangles(2))
    fiedler = find_spectrum(graph, "weighted", 2).embedding[:, 1]
    exact = np.array([0.464705, 0.464705, 0.260956, -0.260956, -0.464705, -0.464705])
    np.testing.assert_allclose(fiedler * np.sign(fiedler[0]), exact, atol=1e-6)
    sweep = sweep_fiedler(graph)
    assert (sweep.best, sweep.conductances.min()) == (3, pytest.approx(1 / 7))
    tree = grow_tree(graph, "normalized")
    assert tree.cut(2 / 7 + 1e-6).tolist() == [1, 1, 1, 2, 2, 2]
    assert tree.cut(2 / 7 - 1e-6).tolist() == [1] * 6


@given(SEEDS, st.sampled_from(["weighted", "normalized"]))
def test_no_eigenvalue_is_missed(seed, laplacian):
    reference = crumbling_grid(seed)
    matrix = nx.laplacian_matrix if laplacian == "weighted" else nx.normalized_laplacian_matrix
    dense = np.linalg.eigvalsh(matrix(reference).toarray())[:24]
    np.testing.assert_allclose(
        find_spectrum(as_graph(reference), laplacian, 24).values, dense, atol=1e-7
    )


@given(SEEDS)
def test_embedding_holds_eigenvectors(seed):
    reference = crumbling_grid(seed)
    spectrum = find_spectrum(as_graph(reference), "weighted", 16)
    vectors = spectrum.embedding
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(16), atol=1e-5)
    np.testing.assert_allclose(
        nx.laplacian_matrix(reference) @ vectors, vectors * spectrum.values, atol=1e-4
    )


@given(SEEDS)
def test_best_sweep_cut_obeys_cheeger(seed):
    sweep = sweep_fiedler(as_graph(crumbling_grid(seed)))
    low, high = sweep.cheeger_bounds
    assert low <= sweep.conductances.min() <= high


@given(SEEDS)
def test_cuts_are_nested_and_ignore_the_order_of_asking(seed):
    graph = as_graph(crumbling_grid(seed))
    tree = grow_tree(graph, "normalized")
    fine, coarse = tree.cut(0.3), tree.cut(0.02)
    assert np.array_equal(coarse, grow_tree(graph, "normalized").cut(0.02))
    assert len(set(zip(fine, coarse, strict=True))) == fine.max()


def test_block_model_is_recovered_by_both_methods():
    graph = as_graph(nx.stochastic_block_model([80, 80], [[0.3, 0.01], [0.01, 0.3]], seed=1))
    truth, spectrum = np.arange(160) // 80, find_spectrum(graph, "normalized", 2)
    for labels in (
        spectrum.embedding[:, 1] > 0,
        cluster_embedding(spectrum, 2, 2, seed=0),
        grow_tree(graph, "normalized").cut(0.2),
    ):
        assert adjusted_rand_score(truth, labels) == 1


def test_two_unlike_nodes_are_split():
    graph = Graph(connect(2, np.array([[0, 1]], np.int32)), np.array([1e-30]))
    assert grow_tree(graph, "normalized").cut(0.001).tolist() == [1, 2]
