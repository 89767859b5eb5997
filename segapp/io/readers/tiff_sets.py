"""Images that are spread over several TIFF files: OME sets and Micro-Manager's."""

import os
from pathlib import Path, PureWindowsPath
from typing import Any
from xml.etree import ElementTree

import tifffile

from segapp.core.errors import FileError
from segapp.io.readers import micromanager
from segapp.io.readers.tiff_damage import complaints

_COMPANIONS = ".ome", ".xml"


def members(path: Path) -> set[Path]:
    """The files that exist of the set that `path` belongs to."""
    # These three dialects would have every page read on opening.
    with (
        complaints(),
        tifffile.TiffFile(path, is_lsm=False, is_ndpi=False, is_scanimage=False) as file,
    ):
        if micromanager.is_stack(path):
            return set(micromanager.parts(path))
        if file.is_ndtiff:
            index = path.with_name("NDTiff.index")
            names = {entry[1] for entry in tifffile.read_ndtiff_index(index)}
            found = {index, *(path.with_name(name) for name in names)}
        elif file.is_ome:
            describing, xml = _ome_description(path, file)
            found = {describing, *_ome_members(describing, xml)}
        else:
            return {path}
    return {path, *(member for member in found if member.is_file())}


def open_set(path: Path) -> Any:
    """Open a TIFF, or the file that describes the OME set of which it is a part."""
    file = tifffile.TiffFile(path)
    if not file.is_ome:
        return file
    with file:
        describing, xml = _ome_description(path, file)
    missing = sorted(m.name for m in _ome_members(describing, xml) if not m.exists())
    if missing:
        raise FileError(f"{path} is part of a set in which {', '.join(missing[:3])} is missing.")
    if describing.suffix.lower() in _COMPANIONS:
        return tifffile.TiffFile(path, omexml=xml)
    return tifffile.TiffFile(describing)


def _ome_description(path: Path, file: Any) -> tuple[Path, str]:
    """The file that holds the OME-XML, to which `file` may only point, and that XML."""
    xml: str = file.ome_metadata
    pointer = ElementTree.fromstring(xml).find("{*}BinaryOnly") if "BinaryOnly" in xml else None
    if pointer is None:
        return path, xml
    describing = path.with_name(PureWindowsPath(pointer.get("MetadataFile", "")).name)
    if not describing.exists():
        raise FileError(f"{path} is part of a set whose first file, {describing.name}, is missing.")
    if describing.suffix.lower() in _COMPANIONS:
        return describing, describing.read_text("utf-8")
    with tifffile.TiffFile(describing) as first:
        return describing, first.ome_metadata or ""


def _ome_members(describing: Path, xml: str) -> set[Path]:
    """The other files that the XML names. A file knows itself by UUID, as it may be renamed."""
    if "FileName" not in xml:
        return set()
    try:
        root = ElementTree.fromstring(xml)
    except ElementTree.ParseError:  # the file is then read as a plain TIFF, with a note
        return set()
    return {
        Path(os.path.normpath(describing.parent / member.attrib["FileName"]))
        for member in root.iterfind(".//{*}UUID[@FileName]")
        if member.text != root.get("UUID", "")
    }
