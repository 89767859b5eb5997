import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from segapp.core.boxes import whole_box
from segapp.core.labels import FlatRuns, PackedLabels
from segapp.core.patched import PatchedLabels, PatchedPlane, sample_plane


@given(st.sampled_from([(1, 600, 513), (11, 200, 97)]), st.integers(0, 1000))
def test_patched_labels_read_and_sample_as_an_array_does(shape, seed):
    random = np.random.default_rng(seed)

    def some_box():
        return tuple(slice(*sorted(random.integers(0, n + 1, 2).tolist())) for n in shape)

    plain = random.integers(0, 3, shape, np.int32)
    patched = PatchedLabels(plain.copy())
    for _ in range(4):
        box, other = some_box(), some_box()
        patched = patched.fork()
        patched[box] = plain[box] = random.integers(3, 6, plain[box].shape, np.int32)
        assert np.array_equal(patched[other], plain[other])
        assert np.array_equal(FlatRuns.of(plain[other]).unpack(), plain[other])
        assert np.array_equal(PackedLabels.of(plain)[other], plain[other])
    assert np.array_equal(patched[whole_box(shape)], plain)
    z = int(random.integers(shape[0]))
    rows, columns = (np.sort(random.integers(0, n, random.integers(1, 9))) for n in shape[1:])
    seen = sample_plane(PatchedPlane(patched, z), rows, columns)
    assert np.array_equal(seen, plain[z][np.ix_(rows, columns)])
