"""What people run in place of segapp."""

import networkx as nx
import numpy as np
from scipy import ndimage
from skimage import color, feature, filters, graph, measure, segmentation
from sklearn.cluster import KMeans


def recipe(image, method="kmeans"):
    """scikit-image's superpixels and graph, then a dense eigensolver or its normalized cuts."""
    if image.ndim == 2:
        image = color.gray2rgb(image)
    superpixels = segmentation.slic(image, n_segments=1000, compactness=30, start_label=0)
    rag = graph.rag_mean_color(image, superpixels, mode="similarity")
    if method == "ncut":
        return graph.cut_normalized(superpixels, rag, rng=0)
    laplacian = nx.laplacian_matrix(rag, nodelist=range(len(rag))).toarray()
    embedding = np.linalg.eigh(laplacian).eigenvectors[:, 1:40]
    return KMeans(30, random_state=0).fit(embedding).labels_[superpixels]


def watershed(image, diameter=25):
    """Otsu's threshold, parted at the saddles of the distance map."""
    blurred = ndimage.gaussian_filter(image.astype(np.float32), diameter / 20)
    inside = ndimage.binary_fill_holes(blurred > filters.threshold_otsu(blurred))
    depth = ndimage.gaussian_filter(ndimage.distance_transform_edt(inside), diameter / 12)
    seeds = np.zeros(image.shape, bool)
    seeds[tuple(feature.peak_local_max(depth, diameter // 3, threshold_abs=0.5).T)] = True
    return segmentation.watershed(-depth, ndimage.label(seeds)[0], mask=inside)


def assay(image):
    """Nuclei, cells, cytoplasm, spots and their tables, from four channels."""
    nuclei, body = watershed(image[0]), ndimage.gaussian_filter(image[1].astype(np.float32), 1.5)
    inside = (body > filters.threshold_li(body)) | (nuclei > 0)
    cells = segmentation.watershed(-body, nuclei, mask=inside)
    spots = feature.blob_log(image[3].astype(np.float32), 1, 2.5, num_sigma=4, threshold=25)
    counts = np.bincount(nuclei[tuple(spots[:, :2].astype(int).T)], minlength=nuclei.max() + 1)
    names = "area", "centroid", "perimeter", "eccentricity", "solidity", "feret_diameter_max"
    names += "intensity_mean", "intensity_min", "intensity_max", "intensity_std"
    layers, channels = (nuclei, cells, cells * (nuclei == 0)), np.moveaxis(image, 0, -1)
    return counts, [measure.regionprops_table(labels, channels, names) for labels in layers]
