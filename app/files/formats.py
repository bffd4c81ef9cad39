"""Opening a file by what it holds, whatever its name."""

import codecs
import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from app.files.delimited import read_delimited
from app.files.layout import Layout
from app.files.rows import CHUNK, ELEMENT, Rows, Sheet, Unreadable, as_text, chunked
from posterior.errors import InputError

type Progress = Callable[[float], None]
MOST_KEYS = 1_000
_JSON = json.JSONDecoder(parse_int=str)  # an id may have any number of digits
_JSON_START = re.compile(r'([#/`].*\n)*\{\s*"')
_EXPORT_START = re.compile(r'user_id,item_id,rating,timestamp\n".*Z"\n')


def sheets_of(path: Path, layout: Layout, progress: Progress) -> list[Sheet]:
    if not path.is_file():
        raise InputError("It is not a regular file. Save what a pipe gives to a file first.")
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        return [Sheet(partial(_read_parquet, path, progress), typed=True)]
    if magic == b"PK\x03\x04":
        with _workbook(path) as book:
            names = [sheet.title for sheet in book.worksheets]
        return [Sheet(partial(_read_worksheet, path, name, progress), name=name) for name in names]
    if magic == b"\xd0\xcf\x11\xe0":
        raise InputError("It is an .xls or password-protected workbook. Save it as .xlsx or CSV.")

    with _text(path, layout.encoding) as (text, _):
        start = text.read(4096).lstrip()
    if "\0" in start[:8]:
        raise InputError("It is not UTF-8 text. Name its encoding, such as --encoding utf-16-le.")
    if start[:1] == "[" and start[1:].lstrip()[:1] in ("{", "]"):
        raise InputError("It is a JSON array. Give it one object a line: jq -c '.[]' does that.")
    is_json = bool(_JSON_START.match(start))

    def read() -> Iterator[Rows]:
        with _text(path, layout.encoding) as (text, file):
            size = path.stat().st_size or 1
            for rows in _read_json(text) if is_json else read_delimited(text, layout):
                progress(file.tell() / size)
                yield rows

    return [Sheet(read, typed=is_json, exported=bool(_EXPORT_START.match(start)))]


@contextmanager
def _text(path: Path, encoding: str | None) -> Iterator[tuple[TextIO, BinaryIO]]:
    """The text, and the file beneath it. Bytes that do not decode spoil only their own cell."""
    with path.open("rb") as file:
        try:
            data = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            wide = data.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            encoding = encoding or ("utf-16" if wide else "utf-8-sig")
            try:
                text = io.TextIOWrapper(data, encoding, errors="surrogateescape", newline="")
            except LookupError:
                raise InputError(f"--encoding {encoding} is not a known encoding.") from None
            yield text, file
        except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError) as error:
            raise InputError(f"It is damaged or cut short: {error}.") from None


def _read_json(text: TextIO) -> Iterator[Rows]:
    """JSON Lines. Any line may bring a new key, so a first pass gathers them."""
    keys: dict[str, Any] = {}
    for record in map(_json_object, text):
        if isinstance(record, dict) and len(keys) < MOST_KEYS:
            keys |= record
    if not keys:
        raise InputError("No line of it is a JSON object. Give it one object a line.")
    text.seek(0)

    def numbered() -> Iterator[tuple[int, list[str]]]:
        yield 0, list(keys)
        for line, record in enumerate(map(_json_object, text), 1):
            is_object = isinstance(record, dict)
            yield line, [as_text(record.get(key)) for key in keys] if is_object else record

    yield from chunked(numbered())


def _json_object(line: str) -> Any:
    """A dict, or else the row that stands for this line."""
    try:
        record = _JSON.decode(line)
    except ValueError, RecursionError:
        record = None
    if isinstance(record, dict):
        return record
    return Unreadable("it is not a JSON object") if line.strip() else []


def _read_parquet(path: Path, progress: Progress) -> Iterator[Rows]:
    """Its rows are numbered from 1."""
    import pyarrow as pa
    from pyarrow import parquet

    def texts(column: Any) -> Any:
        if pa.types.is_floating(column.type):
            # By way of text, so that float32's 0.1 stays 0.1. Arrow's would spoil long ids.
            return map(as_text, column.cast(pa.string()).cast(pa.float64()).to_pylist())
        try:
            return column.cast(pa.string()).fill_null("").to_pylist()
        except pa.ArrowException:  # lists, records and bytes
            return map(as_text, column.to_pylist())

    def numbered(file: Any) -> Iterator[tuple[int, list[str]]]:
        yield 0, file.schema_arrow.names
        done = 0
        for batch in file.iter_batches(CHUNK, use_threads=False):
            yield from enumerate(map(list, zip(*map(texts, batch.columns), strict=True)), done + 1)
            progress((done := done + len(batch)) / file.metadata.num_rows)

    try:
        with parquet.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            yield from chunked(numbered(file))
    except pa.ArrowException as error:
        raise InputError(f"It is damaged or cut short: {error}") from None


@contextmanager
def _workbook(path: Path) -> Iterator[Any]:
    from zipfile import BadZipFile

    from openpyxl import load_workbook

    with path.open("rb") as file:
        try:
            yield load_workbook(file, read_only=True, data_only=True)
        except BadZipFile, KeyError, OSError, SyntaxError, zlib.error:
            raise InputError(
                "It is not a sound .xlsx workbook. Unpack a zip archive first, and save any other "
                "kind of spreadsheet as .xlsx or CSV."
            ) from None


def _read_worksheet(path: Path, name: str, progress: Progress) -> Iterator[Rows]:
    with _workbook(path) as book:
        sheet = book[name]
        height = sheet.max_row or float("inf")
        sheet.reset_dimensions()  # some programs state too few
        for rows in chunked(enumerate(([*map(_shown, row)] for row in sheet.iter_rows()), 1)):
            progress(rows.lines[-1] / height)
            yield rows


def _shown(cell: Any) -> str:
    text = as_text(cell.value).strip()
    if cell.data_type == "e":  # such as #N/A, which must not pass for an id
        return ELEMENT + text
    if cell.data_type == "n" and text.isdigit() and not cell.number_format.strip("0"):
        return text.zfill(len(cell.number_format))  # 7 in the format 000 is the id 007
    return text
