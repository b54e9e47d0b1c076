"""The Arrow type of the result column: the JSON document without `id`, `text` and `meta`."""

import pyarrow as pa

_INTEGERS = pa.list_(pa.int64())
_SPAN = {"start": pa.int64(), "end": pa.int64()}
_TEXT_SPAN = _SPAN | {"text": pa.string()}
_MENTION = _TEXT_SPAN | {
    "head": _INTEGERS,
    "kind": pa.string(),
    "antecedent": pa.int64(),
    "confidence": pa.float64(),
}
_ENTITY = {
    "id": pa.int64(),
    "name": pa.string(),
    "type": pa.string(),
    "known": pa.struct({"id": pa.string(), "gender": pa.string()}),
    "mentions": pa.list_(pa.struct(_MENTION)),
}
_SPEAKER = {"entity": pa.int64(), "name": pa.string(), "mention": pa.struct(_TEXT_SPAN)}
_QUOTATION = _TEXT_SPAN | {
    "kind": pa.string(),
    "confidence": pa.float64(),
    "speaker": pa.struct(_SPEAKER),
}
_RELATION = {
    "kind": pa.string(),
    "anaphor": _INTEGERS,
    "antecedent": pa.int64(),
    "label": pa.string(),
}

RESULT_TYPE = pa.struct(
    {
        "version": pa.int64(),
        "language": pa.string(),
        "sentences": pa.list_(_INTEGERS),
        "names": pa.list_(pa.struct(_SPAN | {"type": pa.string()})),
        "entities": pa.list_(pa.struct(_ENTITY)),
        "quotations": pa.list_(pa.struct(_QUOTATION)),
        "relations": pa.list_(pa.struct(_RELATION)),
        "resolved": pa.string(),
    }
)
