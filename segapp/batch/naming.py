"""Give every image a name of its own for its outputs."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

Key = tuple[Path, int]
"""A file, and one of its scenes."""


def output_stems(keys: Iterable[Key], taken: Mapping[Key, str]) -> dict[Key, str]:
    """The plainest stem that no other image shares, even where file names ignore case.

    `taken` holds stems given out before, which stay with their images.
    """
    keys = list(keys)
    with_scenes = {path for path, scene in keys if scene}
    stems, used = dict(taken), set(map(_folded, taken.values()))
    offers = {key: _offers(*key, key[0] in with_scenes) for key in keys if key not in stems}
    while offers:
        offered = {key: next(candidates) for key, candidates in offers.items()}
        demand = Counter(map(_folded, offered.values()))
        for key, stem in offered.items():
            if demand[_folded(stem)] == 1 and _folded(stem) not in used:
                stems[key] = stem
                used.add(_folded(stem))
                del offers[key]
    return stems


def _offers(path: Path, scene: int, has_scenes: bool) -> Iterator[str]:
    stem = f"{path.stem}_s{scene}" if has_scenes else path.stem
    yield stem
    yield f"{stem}_{path.suffix[1:]}"
    yield f"{path.parent.name}_{stem}"
    digest = hashlib.sha256(bytes(path)).hexdigest()
    for length in range(6, len(digest)):
        yield f"{stem}_{digest[:length]}"


def _folded(stem: str) -> str:
    return unicodedata.normalize("NFC", stem).casefold()
