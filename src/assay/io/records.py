"""JSON Lines, and JSON lists of records."""

import json

import polars as pl

from assay._runtime.errors import AssayError
from assay.data.frames import to_frame
from assay.io import limits
from assay.io.text import Text


def read_json(text: Text) -> pl.DataFrame:
    """One row for each record, with the columns of the first record first."""
    try:
        first, end = _first_value(text.data)
        if isinstance(first, list) or not text.data[end:].strip():
            frame = _only_list(pl.read_json(text.data, infer_schema_length=None), text.source)
        else:
            lazy = pl.scan_ndjson(text.data, infer_schema_length=None)
            limits.check_shape(
                text.source, text.data.count(b"\n"), lazy.collect_schema().len(), len(text.data)
            )
            frame = lazy.collect()
    except (pl.exceptions.PolarsError, json.JSONDecodeError, RecursionError) as error:
        raise AssayError(
            f"cannot read {text.source} as JSON Lines or a JSON list of records, "
            "with one type under each key: "
            f"{str(error).splitlines()[0][:200]}"
        ) from None
    # Polars does not keep the order of a record with many keys.
    record = first[0] if isinstance(first, list) and first else first
    rank = {name: position for position, name in enumerate(record if isinstance(record, dict) else ())}
    return to_frame(
        pl.DataFrame(
            sorted(
                frame,
                key=lambda values: (
                    rank.get(values.name, len(rank)),
                    "" if frame.width <= 32 else values.name,
                ),
            )
        )
    )


def _first_value(data: bytes) -> tuple[object, int]:
    """The first record and where it ends; in a list if the text is one."""
    start = len(data[:4096]) - len(data[:4096].lstrip(b"[ \t\n"))
    head = data[start : start + limits.MOST_LINE_BYTES].decode(errors="ignore")
    value, length = json.JSONDecoder().raw_decode(head)
    return [value] if b"[" in data[:start] else value, start + len(head[:length].encode())


def _only_list(frame: pl.DataFrame, source: str) -> pl.DataFrame:
    """The records of a document that wraps them, as in {"data": [...]}."""
    lists = [
        values for values in frame if isinstance(values.dtype, pl.List) and values.dtype.inner == pl.Struct
    ]
    if frame.height == 1 and len(lists) == 1:
        return lists[0].explode().struct.unnest()
    if frame.height == 1 and all(dtype.is_nested() for dtype in frame.dtypes):
        raise AssayError(
            f'{source} holds one object, not a list of records. From pandas, save it with orient="records".'
        )
    return frame
