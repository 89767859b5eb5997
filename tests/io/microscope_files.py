"""Writers of the smallest valid files, for formats that no library writes."""

import json
import struct

import numpy as np
import tifffile


def write_nd2(path, frames, loops=(), channels=("DAPI",), step_um=0.5, times_ms=()):
    """`frames` has a (Y, X, components) array by its number; `loops` is outermost first."""
    height, width, components = next(iter(frames.values())).shape
    attributes = {
        "uiWidth": width,
        "uiHeight": height,
        "uiWidthBytes": width * components * 2,
        "uiComp": components,
        "uiBpcInMemory": 16,
        "uiBpcSignificant": 16,
        "uiSequenceCount": len(frames),
    }
    planes = {
        f"a{i}": {"sDescription": name, "pFluorescentProbe": {"m_sName": name}}
        for i, name in enumerate(channels)
    }
    picture = {
        "bCalibrated": True,
        "dCalibration": step_um,
        "sPicturePlanes": {"uiCount": len(channels), "sPlaneNew": planes},
    }
    chunks = {
        "ImageAttributesLV!": _nd2_value("SLxImageAttributes", attributes),
        "ImageMetadataSeqLV|0!": _nd2_value("SLxPictureMetadata", picture),
    }
    experiment = None
    for loop in reversed(loops):
        experiment = loop | ({"ppNextLevelEx": [experiment]} if experiment else {})
    if experiment:
        chunks["ImageMetadataLV!"] = _nd2_value("SLxExperiment", experiment)
    if len(times_ms):
        chunks["CustomData|AcqTimesCache!"] = np.array(times_ms, "<f8").tobytes()
    for number, frame in frames.items():
        chunks[f"ImageDataSeq|{number}!"] = bytes(8) + frame.astype("<u2").tobytes()

    data = _nd2_chunk("ND2 FILE SIGNATURE CHUNK NAME01!", b"Ver3.0".ljust(64, b"\0"), 32)
    directory = b""
    for name, content in chunks.items():
        directory += name.encode() + struct.pack("<QQ", len(data), len(content))
        data += _nd2_chunk(name, content, 4072)
    directory += b"ND2 CHUNK MAP SIGNATURE 0000001!" + struct.pack("<Q", len(data))
    path.write_bytes(data + _nd2_chunk("ND2 FILEMAP SIGNATURE NAME 0001!", directory, 32))


def time_loop(count, period_ms=1.0):
    timing = {"dStart": 0.0, "dPeriod": period_ms, "dDuration": 0.0}
    return {"eType": 1, "uLoopPars": {"uiCount": count, **timing}}


def position_loop(*names):
    return {"eType": 2, "uLoopPars": {"Points": [{"dPosName": name} for name in names]}}


def z_loop(count, step_um):
    return {"eType": 4, "uLoopPars": {"uiCount": count, "dZStep": step_um}}


def _nd2_chunk(name, content, name_size):
    head = struct.pack("<IIQ", 0x0ABECEDA, name_size, len(content))
    return head + name.encode().ljust(name_size, b"\0") + content


def _nd2_value(name, value):
    def head(kind):
        return bytes([kind, len(name) + 1]) + f"{name}\0".encode("utf-16-le")

    match value:
        case bool():
            return head(1) + bytes([value])
        case int():
            return head(3) + struct.pack("<I", value)
        case float():
            return head(6) + struct.pack("<d", value)
        case str():
            return head(8) + f"{value}\0".encode("utf-16-le")
    items = value.items() if isinstance(value, dict) else [("", item) for item in value]
    body = b"".join(_nd2_value(*item) for item in items)
    size = struct.pack("<IQ", len(value), len(head(11)) + 12 + len(body))
    return head(11) + size + body + bytes(8 * len(value))


def write_lif(path, images, steps_um, stored_share=1):
    """`images` has an array (T, Z, C, Y, X) of two channels by its name."""
    elements, blocks = "", b""
    for number, (name, array) in enumerate(images.items()):
        array = np.ascontiguousarray(array, "<u2")
        strides = dict(zip("TZCYX", array.strides, strict=True))
        sizes = dict(zip("TZCYX", array.shape, strict=True))
        channels = "".join(
            '<ChannelDescription DataType="0" ChannelTag="0" Resolution="16" Min="0" Max="65535" '
            f'NameOfMeasuredQuantity="" Unit="" LUTName="{colour}" IsLUTInverted="0" '
            f'BytesInc="{c * strides["C"]}" BitInc="0"/>'
            for c, colour in [(1, "Red"), (0, "Green")]
        )
        dimensions = "".join(
            f'<DimensionDescription DimID="{i}" NumberOfElements="{sizes[a]}" Origin="0" '
            f'Length="{steps_um.get(a, 1) * 1e-6 * (sizes[a] - 1)}" '
            f'Unit="{"s" if a == "T" else "m"}" BytesInc="{strides[a]}" BitInc="0"/>'
            for i, a in enumerate("XYZT", 1)
        )
        pixels = array.tobytes()[: int(array.nbytes * stored_share)]
        block = f"MemBlock_{number}"
        elements += (
            f'<Element Name="{name}"><Data><Image><ImageDescription><Channels>{channels}</Channels>'
            f"<Dimensions>{dimensions}</Dimensions></ImageDescription></Image></Data>"
            f'<Memory Size="{len(pixels)}" MemoryBlockID="{block}"/></Element>'
        )
        blocks += struct.pack("<IIBQBI", 0x70, 14 + 2 * len(block), 42, len(pixels), 42, len(block))
        blocks += block.encode("utf-16-le") + pixels
    xml = (
        '<LMSDataContainerHeader Version="2"><Element Name="project"><Data><Experiment/></Data>'
        f"<Children>{elements}</Children></Element></LMSDataContainerHeader>"
    )
    head = struct.pack("<IIBI", 0x70, 5 + 2 * len(xml), 42, len(xml))
    path.write_bytes(head + xml.encode("utf-16-le") + blocks)


def write_lsm(path, array, steps_um, channels, **more):
    """`array` is (T, Z, C, Y, X), and `channels` has a colour by its name."""
    times, depth, count, height, width = array.shape
    info = np.zeros((), tifffile.TIFF.CZ_LSMINFO)
    fields = {"MagicNumber": 67127628, "StructureSize": info.nbytes, "ScanType": 6}
    sizes = {"X": width, "Y": height, "Z": depth, "Channels": count, "Time": times}
    fields |= {f"Dimension{axis}": size for axis, size in sizes.items()}
    fields |= {f"VoxelSize{axis}": step * 1e-6 for axis, step in steps_um.items()}
    for name, value in (fields | more).items():
        info[name] = value
    options = {"metadata": None, "planarconfig": "separate"}
    with tifffile.TiffWriter(path, byteorder="<") as file:
        tags = [(34412, "B", info.nbytes, info.tobytes(), True)]
        for plane in array.reshape(-1, count, height, width):
            file.write(plane, photometric="minisblack", extratags=tags, **options)
            file.write(np.zeros((3, 8, 8), np.uint8), photometric="rgb", subfiletype=1, **options)
            tags = []

    colours = b"".join(bytes([*colour, 0]) for colour in channels.values())
    names = b"".join(struct.pack("<I", len(n) + 1) + n.encode() + b"\0" for n in channels)
    names_at = 24 + len(colours)
    table = struct.pack("<6I", names_at + len(names), count, count, 24, names_at, 0)
    data, without_table = path.read_bytes(), info.tobytes()
    # Zeiss stores the depths of two channels at an offset, although they would fit in the tag.
    depths, entry = struct.pack("<HH", 16, 16), struct.pack("<HHI", 258, 3, 2)
    data = data.replace(entry + depths, entry + struct.pack("<I", len(data))) + depths
    info["OffsetChannelColors"] = len(data)
    path.write_bytes(data.replace(without_table, info.tobytes()) + table + colours + names)


def write_micromanager(path, planes, step_um=0.325, times_ms=None, **summary):
    """`planes` has an array by its (channel, slice, frame, position)."""
    summary = json.dumps({"MicroManagerVersion": "2.0.0", "Frames": 1} | summary).encode()
    # The header lies before the first page, where tifffile is made to leave room for it.
    start = 40 + len(summary) + len(summary) % 2
    with tifffile.TiffWriter(path, byteorder="<") as file:
        file.filehandle.write(bytes(start - 8))
        for (_, _, t, _), plane in planes.items():
            own = {"PixelSizeUm": step_um} | ({"ElapsedTime-ms": times_ms[t]} if times_ms else {})
            file.write(plane, metadata=None, extratags=[(51123, "s", 0, json.dumps(own), True)])
    with tifffile.TiffFile(path) as file:
        rows = [(*place, page.offset) for place, page in zip(planes, file.pages, strict=True)]
    data = bytearray(path.read_bytes())
    header = struct.pack("<8I", 54773648, len(data), 0, 0, 0, 0, 2355492, len(summary)) + summary
    data[8 : 8 + len(header)] = header
    index = struct.pack("<II", 3453623, len(rows)) + np.array(rows, "<u4").tobytes()
    path.write_bytes(data + index)


def ome_xml(body, uuid="set"):
    schema = "http://www.openmicroscopy.org/Schemas/OME/2016-06"
    return f'<?xml version="1.0"?><OME xmlns="{schema}" UUID="urn:uuid:{uuid}">{body}</OME>'


def ome_image(number, data, name="", times=1, step_um=1):
    """An image of 40 x 50 pixels, whose planes are where `data` says."""
    return (
        f'<Image ID="Image:{number}" Name="{name}"><Pixels DimensionOrder="XYCZT" Type="uint16" '
        f'SizeX="50" SizeY="40" SizeC="1" SizeZ="1" SizeT="{times}" PhysicalSizeX="{step_um}">'
        f"{data}</Pixels></Image>"
    )


def ome_plane(name, t=0):
    link = f'<UUID FileName="{name}">urn:uuid:{name}</UUID>'
    return f'<TiffData FirstT="{t}" IFD="0" PlaneCount="1">{link}</TiffData>'


def write_ome_set(folder, planes, body=None, companion=False):
    """One file for each of `planes`, which is a scene of its own unless `body` says otherwise."""
    names = [f"p{i}.ome.tif" for i in range(len(planes))]
    body = body or "".join(ome_image(i, ome_plane(name)) for i, name in enumerate(names))
    if companion:
        (folder / "p.companion.ome").write_text(ome_xml(body))
        body = '<BinaryOnly MetadataFile="p.companion.ome" UUID="urn:uuid:set"/>'
    for name, plane in zip(names, planes, strict=True):
        tifffile.imwrite(folder / name, plane, description=ome_xml(body, name), metadata=None)
    return [folder / name for name in names]
