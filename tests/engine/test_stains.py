import numpy as np
import pytest
from skimage import color

from segapp.engine.pixels.stains import lab_to_rgb, stain_vectors


@pytest.mark.filterwarnings("ignore:Conversion from CIE-LAB")
def test_colours_and_vectors_are_those_of_scikit_image():
    lab = np.random.default_rng(0).uniform((0, -110, -110), (100, 110, 110), (2000, 3))
    assert np.allclose(lab_to_rgb(lab), color.lab2rgb(lab), atol=1e-9)
    vectors = stain_vectors("haematoxylin", "eosin", "DAB")
    assert np.allclose(
        vectors * np.linalg.norm(color.rgb_from_hed, axis=1)[:, None], color.rgb_from_hed
    )
