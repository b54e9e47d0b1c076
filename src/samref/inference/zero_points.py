"""Adds the weight zero point input to a serialised graph. Format versions 1 and 2 lack it.

With the session option x64quantprecision, onnxruntime before 1.30 reads that optional input of
MatMulIntegerToFloat without a bounds check, and aborts the process. The onnx package is not a
run-time dependency, so this module edits the protobuf wire format.
"""

from collections.abc import Callable, Iterator

# Field numbers and the INT8 data type, from onnx.proto.
_MODEL_GRAPH = 7
_GRAPH_NODE, _GRAPH_INITIALIZER = 1, 5
_NODE_INPUT, _NODE_OP_TYPE = 1, 4
_TENSOR_DATA_TYPE, _TENSOR_NAME, _TENSOR_RAW_DATA = 2, 8, 9
_INT8 = 3

_VARINT, _LENGTH_DELIMITED = 0, 2  # protobuf wire types
_FIXED_SIZES = {1: 8, 5: 4}  # bytes, by wire type

_ZERO_POINT_INDEX = 5  # among the inputs of MatMulIntegerToFloat


def add_weight_zero_points(model: bytes) -> bytes:
    """Return the serialised ONNX `model` with an explicit weight zero point of 0 where it has none.

    Raises:
        ValueError: If `model` is not a complete protobuf message.
    """
    return _map_fields(model, _MODEL_GRAPH, _patch_graph)


def _patch_graph(graph: bytes) -> bytes:
    # One initializer for each node: ONNX Runtime fails to convert a shared one to uint8.
    names: list[bytes] = []

    def patch_node(node: bytes) -> bytes:
        if not _lacks_zero_point(node):
            return node
        names.append(b"weight_zero_point_%d" % len(names))
        return node + _encode_field(_NODE_INPUT, names[-1])

    patched = _map_fields(graph, _GRAPH_NODE, patch_node)
    initializers = [_encode_field(_GRAPH_INITIALIZER, _encode_int8_zero(name)) for name in names]
    return b"".join([patched, *initializers])


def _lacks_zero_point(node: bytes) -> bool:
    fields = [(number, payload) for number, payload, _ in _parse_fields(node)]
    input_count = sum(number == _NODE_INPUT for number, _ in fields)
    is_int8_product = (_NODE_OP_TYPE, memoryview(b"MatMulIntegerToFloat")) in fields
    return is_int8_product and input_count == _ZERO_POINT_INDEX


def _encode_int8_zero(name: bytes) -> bytes:
    """Return a serialised scalar TensorProto."""
    return (
        _encode_varint(_TENSOR_DATA_TYPE << 3 | _VARINT)
        + _encode_varint(_INT8)
        + _encode_field(_TENSOR_NAME, name)
        + _encode_field(_TENSOR_RAW_DATA, b"\0")
    )


def _map_fields(message: bytes, field_number: int, transform: Callable[[bytes], bytes]) -> bytes:
    """Apply `transform` to each submessage with `field_number`, and copy the other fields."""
    return b"".join(
        _encode_field(number, transform(bytes(payload))) if number == field_number else encoded
        for number, payload, encoded in _parse_fields(message)
    )


def _parse_fields(message: bytes) -> Iterator[tuple[int, memoryview, memoryview]]:
    """Yield each field's number, its payload, and its complete encoding."""
    view, offset = memoryview(message), 0
    while offset < len(view):
        tag, start = _decode_varint(view, offset)
        wire_type = tag & 7
        if wire_type == _VARINT:
            _, end = _decode_varint(view, start)
        elif wire_type == _LENGTH_DELIMITED:
            length, start = _decode_varint(view, start)
            end = start + length
        elif wire_type in _FIXED_SIZES:
            end = start + _FIXED_SIZES[wire_type]
        else:
            raise ValueError(f"unsupported wire type {wire_type} at offset {offset}")
        if end > len(view):
            raise ValueError(f"truncated field at offset {offset}")
        yield tag >> 3, view[start:end], view[offset:end]
        offset = end


def _decode_varint(view: memoryview, offset: int) -> tuple[int, int]:
    """Return the value of the varint at `offset`, and the offset after it."""
    value = 0
    for index, byte in enumerate(view[offset : offset + 10]):
        value |= (byte & 0x7F) << (7 * index)
        if byte < 0x80:
            return value, offset + index + 1
    raise ValueError(f"unterminated varint at offset {offset}")


def _encode_varint(value: int) -> bytes:
    encoded = bytearray()
    while value >= 0x80:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


def _encode_field(number: int, payload: bytes) -> bytes:
    return _encode_varint(number << 3 | _LENGTH_DELIMITED) + _encode_varint(len(payload)) + payload
