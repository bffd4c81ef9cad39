"""CSV and its relatives: finding the separator, and keeping count of lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TextIO

from app.files.layout import Layout
from app.files.rows import CHUNK, Rows, Unreadable, chunked
from posterior.errors import InputError

SEPARATORS = ("::", "\t", ";", ",", "|")
SEPARATOR_NAMES = {"tab": "\t", r"\t": "\t", "space": " "}
SAMPLE_LINES = 200
MISPLACED_QUOTE = 'a quote is misplaced; within quotes, write " as "", or add --no-quotes'
_LINE_END = re.compile(r"\r\n?|\n")

csv.field_size_limit(2**24)  # a column that is not used may hold a long review


def read_delimited(text: TextIO, layout: Layout) -> Iterator[Rows]:
    sample, separator, quotes = list(islice(text, SAMPLE_LINES)), layout.separator, layout.quotes
    separator = SEPARATOR_NAMES.get(separator, separator) if separator else _find_separator(sample)
    if separator in ('"', "\r", "\n"):
        raise InputError(f"{separator!r} cannot be the separator.")
    blocks = chain([sample], iter(lambda: text.readlines(2**16), []))
    lines = chain.from_iterable(_unpadded(block, separator) for block in blocks)
    if quotes is not False and len(separator) == 1:
        return _read_quoted(lines, separator, wary=separator == "\t" and not quotes)
    return chunked(enumerate(_split_plainly(lines, separator), 1))


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if len(separator) == 1:
        return csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return _split_plainly(lines, separator)


def _split_plainly(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    return (line.rstrip("\r\n").split(separator) for line in lines)


def _find_separator(sample: list[str]) -> str:
    """The one that splits most lines alike. Titles hold bars and spaces, so those come last."""

    def agreement(separator: str) -> tuple[int, bool, int]:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            widths.update(len(row) for row in _split(sample, separator) if len(row) > 1)
        most = max(widths.values(), default=0)
        width = max((width for width in widths if widths[width] == most), default=0)
        return most, separator != "|", width

    best = max(SEPARATORS, key=agreement)
    return " " if agreement(" ")[0] > 2 * agreement(best)[0] else best


def _unpadded(lines: list[str], separator: str) -> list[str]:
    """Without the spaces around cells. Those within quotes stay."""
    text, between = "".join(lines), re.escape(separator)
    edges = (f"{separator} ", f" {separator}", "\n ", " \n", " \r", "\xa0")
    if separator == " ":
        return [line.strip() + "\n" for line in lines]
    if text == text.strip(" ") and not any(edge in text for edge in edges):
        return lines
    start, end, space = f"(?:^|(?<={between}))", rf"(?={between}|[\r\n]|$)", "[ \xa0]"
    padding = re.compile(
        rf'{start}{space}*+("(?:[^"]|"")*+"?){space}*|{start}{space}+|(?<!{space}){space}++{end}'
    )
    return [padding.sub(r"\1", line) for line in lines]


def _read_quoted(lines: Iterator[str], separator: str, wary: bool) -> Iterator[Rows]:
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=separator == " ")
    while True:
        first, rows, broken = reader.line_num + 1, list[list[str]](), False
        try:
            rows.extend(islice(reader, CHUNK))
        except csv.Error:
            rows.append(Unreadable(MISPLACED_QUOTE))
            broken = True
        if not rows:
            return
        if reader.line_num - first + 1 == len(rows):
            yield Rows(range(first, first + len(rows)), rows)
            continue
        starts = [first]
        for row in rows[:-1]:
            starts.append(starts[-1] + 1 + len(_LINE_END.findall(" ".join(row))))
        if broken and starts[-1] < reader.line_num:  # skipping it would lose the lines after it
            raise InputError(f"The quote that opens on line {starts[-1]:,} is not closed.")
        if wary:
            _check_none_swallowed(starts, rows)
        yield Rows(starts, rows)


def _check_none_swallowed(starts: list[int], rows: list[list[str]]) -> None:
    """Many programs write tab files with no quoting. In those, a title that starts with a quote
    would take in every row up to the next one."""
    for line, row in zip(starts, rows, strict=True):
        if any("\t" in cell and _LINE_END.search(cell) for cell in row):
            raise InputError(
                f"The quote on line {line:,} seems to enclose other rows. If quotes are just text "
                "in this file, add --no-quotes; if not, add --quotes."
            )
