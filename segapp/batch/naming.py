"""Give every input a name of its own for its outputs."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path


def output_stems(paths: Iterable[Path], taken: Mapping[Path, str] = {}) -> dict[Path, str]:
    """The plainest stem that no other input shares, even where file names ignore case.

    `taken` holds stems given out before, which stay with their inputs.
    """
    paths = list(dict.fromkeys(paths))
    stems = {path: taken[path] for path in paths if path in taken}
    used = {_folded(stem) for stem in taken.values()}
    offers = {path: _offers(path) for path in paths if path not in stems}
    while offers:
        offered = {path: next(candidates) for path, candidates in offers.items()}
        demand = Counter(map(_folded, offered.values()))
        for path, stem in offered.items():
            if demand[_folded(stem)] == 1 and _folded(stem) not in used:
                stems[path] = stem
                used.add(_folded(stem))
                del offers[path]
    return {path: stems[path] for path in paths}


def _offers(path: Path) -> Iterator[str]:
    yield path.stem
    yield f"{path.stem}_{path.suffix[1:]}"
    yield f"{path.parent.name}_{path.stem}"
    digest = hashlib.sha256(bytes(path)).hexdigest()
    for length in range(6, len(digest)):
        yield f"{path.stem}_{digest[:length]}"


def _folded(stem: str) -> str:
    return unicodedata.normalize("NFC", stem).casefold()
