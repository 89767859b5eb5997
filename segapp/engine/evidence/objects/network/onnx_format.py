"""Write the few messages of ONNX that our network needs, in Protocol Buffers' wire format.

The `onnx` package would add 24 MB to the install, and its import to every run. The numbers of the
fields are those of its `onnx.proto`, and the tests hold the result to its checker.
"""

from collections.abc import Iterable, Mapping, Sequence

from segapp.core.arrays import Floats

Attributes = Mapping[str, str | list[int]]
_OPSET, _IR_VERSION = 17, 8
_FLOAT = 1  # among the types of elements
_STRING, _INTS = 3, 7  # among the types of attributes


def node(operator: str, inputs: Sequence[str], output: str, attributes: Attributes) -> bytes:
    described = (
        _field(1, name) + _field(4, value) + _field(20, _STRING)
        if isinstance(value, str)
        else _field(1, name) + _field(8, *value) + _field(20, _INTS)
        for name, value in attributes.items()
    )
    return _field(1, *inputs) + _field(2, output) + _field(4, operator) + _field(5, *described)


def constant(name: str, values: Floats) -> bytes:
    data = values.astype("<f4").tobytes()
    return _field(1, *values.shape) + _field(2, _FLOAT) + _field(8, name) + _field(9, data)


def variable(name: str, shape: Sequence[int | str]) -> bytes:
    """An input or an output. A length that varies is given as a name."""
    lengths = (_field(2 if isinstance(length, str) else 1, length) for length in shape)
    tensor = _field(1, _FLOAT) + _field(2, _field(1, *lengths))
    return _field(1, name) + _field(2, _field(1, tensor))


def program(nodes: Iterable[bytes], constants: Iterable[bytes], given: bytes, made: bytes) -> bytes:
    graph = _field(1, *nodes) + _field(2, "network") + _field(5, *constants)
    graph += _field(11, given) + _field(12, made)
    return _field(1, _IR_VERSION) + _field(7, graph) + _field(8, _field(2, _OPSET))


def _field(number: int, *values: int | str | bytes) -> bytes:
    parts = []
    for value in values:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)
