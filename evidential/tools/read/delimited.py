"""The rows of a text file whose cells are parted by commas, semicolons, tabs or blanks."""

import csv
import io
import re
from collections import Counter
from pathlib import Path

from evidential.errors import InputError
from evidential.tools.read.glance import FIRST_ROWS, is_number, mostly
from evidential.tools.read.header import Rows

BLANK = " "
_NO_LIMIT = 2**31 - 1  # on the length of a cell
_EXCEL_HINT = re.compile(r'"?sep=(.)"?(?=[\r\n])')
_COMMENT = re.compile(r"[#%]+(\s|$)")
_BETWEEN_BLANKS = re.compile(r'"((?:[^"]|"")*)"(?!\S)|(\S+)')


def text_rows(content: bytes, path: Path) -> tuple[Rows, str]:
    """A file's rows, and the separator of their cells."""
    text = content.decode("utf-8-sig", errors="surrogateescape")
    if foreign := re.search("[\0\udc80-\udcff]", text):
        line = text.count("\n", 0, foreign.start()) + 1
        raise InputError(f"{path}, row {line}: the file is not UTF-8 text; save it as 'CSV UTF-8'")
    text = text.rstrip("\r\n").removesuffix("```")  # copied with its code fence
    if hint := _EXCEL_HINT.match(text):
        return _split(text[hint.end() :], hint[1], path), hint[1]
    separator = _separator(_first_lines(text))
    if separator == BLANK:
        return [_split_at_blanks(line) for line in io.StringIO(text, newline="")], separator
    rows = _split(text, separator, path)
    if separator == "\t" and "\t\t" in text:
        rows = _without_aligning_tabs(rows)
    return rows, separator


def _first_lines(text: str) -> list[str]:
    lines = (match[0] for match in re.finditer(r"[^\r\n]+", text))
    return [line for _, line in zip(range(FIRST_ROWS), lines, strict=False)]


def _separator(lines: list[str]) -> str:
    """The separator that splits the most lines, and the most of them equally."""
    bare = [re.sub(r'"[^"]*"', "x", line) for line in lines]  # quotes hide separators
    separator = max("\t;,", key=lambda candidate: _regularity(bare, candidate))
    table = [line for line in bare if line.strip() and not _COMMENT.match(line)]
    return BLANK if _parted_by_blanks(table, separator) else separator


def _regularity(lines: list[str], separator: str) -> int:
    """The number of lines that a separator splits, plus the number that it splits equally."""
    counts = Counter(line.count(separator) for line in lines if separator in line)
    return counts.total() + max(counts.values(), default=0)


def _parted_by_blanks(lines: list[str], rival: str) -> bool:
    """Whether the rival splits no two lines, or blanks split all alike into more numbers."""
    rows = [line.split() for line in lines]
    if sum(rival in line for line in lines) < 2:
        return mostly(len(row) > 1 and rival not in "".join(row) for row in rows[1:])
    widths = set(map(len, rows))
    if len(widths) > 1 or max(widths) <= max(line.count(rival) for line in lines) + 1:
        return False
    return mostly(is_number(cell) for row in rows[1:] for cell in row)


def _split_at_blanks(line: str) -> list[str]:
    if _COMMENT.match(line):
        return [line]
    if '"' not in line:
        return line.split()
    return [quoted.replace('""', '"') or bare for quoted, bare in _BETWEEN_BLANKS.findall(line)]


def _split(text: str, separator: str, path: Path) -> Rows:
    if '" ' in text:  # match each quoted cell whole, and drop the spaces after it
        text = re.sub(rf'(?<![^{re.escape(separator)}\r\n])( *+"(?:[^"]++|"")*+") *', r"\1", text)
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows: Rows = []
    limit = csv.field_size_limit(_NO_LIMIT)
    try:
        rows.extend(map(tuple, reader))
    except csv.Error:
        raise InputError(f"{path}, row {len(rows) + 1}: a quotation mark is not closed") from None
    finally:
        csv.field_size_limit(limit)
    return rows


def _without_aligning_tabs(rows: Rows) -> Rows:
    """The rows without their empty cells, if only that makes them all as wide as the narrowest."""
    widths = set(map(len, rows)) - {0}
    if len(widths) == 1:
        return rows
    closed: Rows = [tuple(filter(None, row)) for row in rows]
    return closed if set(map(len, closed)) - {0} == {min(widths)} else rows
