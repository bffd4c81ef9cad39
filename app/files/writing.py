"""Writing a table as CSV or Parquet, a batch at a time. The file appears whole or not at all."""

import gzip
import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import batched
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
from pyarrow import compute, csv, parquet

from app.files.cells import FORMULA
from posterior.errors import InputError

CELLS_PER_BATCH = 250_000
TIME = pa.timestamp("us", "UTC")


def write_table(path: Path, schema: Any, rows: Iterable[Sequence[Any]]) -> int:
    """In the format that the file's ending names. Gives the number of rows."""
    writers = {".csv": _write_csv, ".csv.gz": _write_gzipped_csv, ".parquet": _write_parquet}
    ending = next(filter(path.name.lower().endswith, writers), None)
    if ending is None:
        raise InputError(f"The name {path} must end in one of {', '.join(writers)}.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    count = 0

    def batches() -> Iterator[Any]:
        nonlocal count
        for chunk in batched(rows, CELLS_PER_BATCH // len(schema), strict=False):
            count += len(chunk)
            yield pa.record_batch(list(zip(*chunk, strict=True)), schema=schema)

    with _replacing(path.resolve()) as file:
        writers[ending](file, schema, batches())
    return count


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    draft = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write_parquet(file: Any, schema: Any, batches: Iterable[Any]) -> None:
    with parquet.ParquetWriter(file, schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def _write_gzipped_csv(file: Any, schema: Any, batches: Iterable[Any]) -> None:
    with gzip.GzipFile("", "wb", compresslevel=6, fileobj=file) as packed:
        _write_csv(packed, schema, batches)


def _write_csv(file: Any, schema: Any, batches: Iterable[Any]) -> None:
    """All text is quoted, which keeps the spaces around an id."""
    file.write(f"{','.join(schema.names)}\n".encode())
    for batch in batches:
        shown = pa.record_batch(list(map(_for_csv, batch.columns)), names=schema.names)
        sink = pa.BufferOutputStream()
        csv.write_csv(shown, sink, csv.WriteOptions(include_header=False))
        file.write(sink.getvalue())


def _for_csv(column: Any) -> Any:
    if column.type == pa.string():
        return compute.replace_substring_regex(column, f"^({FORMULA})", r"'\1")
    if column.type == TIME:
        text = column.cast(pa.timestamp("us")).cast(pa.string())
        text = compute.replace_substring(compute.replace_substring(text, " ", "T"), ".000000", "")
        return compute.binary_join_element_wise(text, "Z", "")
    return column
