"""Images that deserve a second look, each with the reason. None is left out of any plot."""

import numpy as np

from segapp.core.arrays import Floats
from segapp.report.findings import Findings
from segapp.report.grouping import Grouping
from segapp.report.measures import Measure
from segapp.report.wording import number

_DEVIATIONS, _LEAST_SHARE, _FEWEST_PEERS, _FEWEST_IN_ALL = 4, 0.25, 3, 5

RULE = (
    "An image is listed if nothing was found in it, or if its main measure, its count or its "
    f"objects' diameter lies over {_DEVIATIONS} robust deviations and {_LEAST_SHARE:.0%} from the "
    f"median of its group. That takes {_FEWEST_PEERS} images in the group and {_FEWEST_IN_ALL} in "
    "all. Outliers stay in every plot."
)


def find_outliers(findings: Findings, main: Measure, grouping: Grouping) -> dict[int, list[str]]:
    """The reasons, by the index of the image."""
    run, reasons = findings.run, {}
    if max(map(len, grouping.values())) == 1:
        grouping = {"the run": list(range(len(run.images)))}
    first = run.layers[0]
    count, diameter = (Measure(run.column_of(first, name)) for name in ("count", "diameter"))
    if count in findings.measures:
        empty = np.flatnonzero(findings.values(count).means == 0).tolist()
        reasons = {image: [f"No {first} were found."] for image in empty}
    without_objects = set(reasons)
    for measure in dict.fromkeys([main, count, diameter]):
        if measure in findings.measures:
            values = findings.values(measure)
            for image, peers, median in _far_off(values.means, grouping):
                value = number(values.means[image])
                if image not in without_objects:
                    reason = (
                        f"{values.title} is {value}; the median of {peers} is {number(median)}."
                    )
                    reasons.setdefault(image, []).append(reason)
    return reasons


def _far_off(means: Floats, grouping: Grouping) -> list[tuple[int, str, float]]:
    """Each with its group and that group's median."""
    known = {name: np.array(some)[~np.isnan(means[some])] for name, some in grouping.items()}
    groups = {name: images for name, images in known.items() if len(images) >= _FEWEST_PEERS}
    if sum(map(len, groups.values())) < _FEWEST_IN_ALL:
        return []
    medians = {name: float(np.median(means[images])) for name, images in groups.items()}
    gaps = {name: np.abs(means[images] - medians[name]) for name, images in groups.items()}
    # The least gap is the median's own. A small group's spread may be slight by chance, so the
    # spread of all groups is a floor for it.
    spreads = {name: np.sort(some)[1:] for name, some in gaps.items()}
    pooled = float(np.median(np.concatenate(list(spreads.values()))))
    found = []
    for name, images in groups.items():
        own = float(np.quantile(spreads[name], 0.5, method="lower"))
        limit = max(_DEVIATIONS * 1.4826 * max(own, pooled), _LEAST_SHARE * abs(medians[name]))
        found += [(int(image), name, medians[name]) for image in images[gaps[name] > limit]]
    return found
