import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from segapp.engine.spectral import lloyd


@pytest.mark.parametrize(("count", "dimensions"), [(2, 1), (5, 3), (12, 12), (30, 6)])
def test_the_groups_are_those_of_scikit_learn(count, dimensions):
    points = np.random.default_rng(count).normal(size=(600, dimensions)) ** 3
    given = KMeans(count, init=points[:count], n_init=1).fit_predict(points)
    assert np.array_equal(lloyd.from_centres(points, points[:count]), given)
    drawn = KMeans(count, n_init=3, random_state=7).fit_predict(points)
    assert adjusted_rand_score(lloyd.best_of(3, points, count, 7), drawn) == 1


def test_an_empty_group_takes_the_worst_fitted_point():
    points = np.array([[0.0], [1], [2], [9]])
    assert lloyd.from_centres(points, np.array([[1.0], [99]])).tolist() == [0, 0, 0, 1]


def test_points_that_coincide_stay_together():
    groups = lloyd.best_of(3, np.repeat([[0.1, 0.3], [0.7, 0.9]], 20, axis=0), 5, 0)
    assert len(set(groups[:20])) == len(set(groups[20:])) == 1
    assert groups[0] != groups[-1]
