import numpy as np
import pytest

from segapp import SegappError, Settings


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"compactnes": 3}, "Did you mean 'compactness'"),
        ({"method": "ncuts"}, "Did you mean 'ncut'"),
        ({"sigma": 255}, "weight_sigma"),
        ({"n_segments": 0}, "from 1 to"),
        ({"n_segments": 2.5}, "whole number"),
        ({"n_clusters": True}, "whole number"),
        ({"weight_sigma": float("nan")}, "weight_sigma must be"),
        ({"sigma": "1,5"}, "no commas"),
        ({"texture": "auto"}, "texture must be"),
        ({"channels": []}, "channels must be"),
        ({"channels": [-1]}, "count from 0"),
    ],
)
def test_impossible_values_are_named(changes, message):
    with pytest.raises(SegappError, match=message):
        Settings().replace(**changes)


def test_equal_values_in_any_spelling_give_equal_settings():
    typed = Settings(
        n_segments=np.float32(500), method="NCut", channels=np.array([1, 1]), sigma="1.5"
    )
    assert typed == Settings(sigma=1.5, n_segments=500, method="ncut", channels=1)
