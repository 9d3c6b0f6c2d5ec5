"""CSV and its kin, with commas, semicolons, tabs or bars between the cells."""

import csv
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from osseo.errors import InputError
from osseo.tables.arrow import content, matches
from osseo.tables.grid import HEAD_ROWS, Grid, check_size, find_header, is_number, no_header

SEPARATORS = "\t;,|"
BLOCK_BYTES = 1 << 22


def read_delimited(path: Path) -> Grid:
    """Every cell as text."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = list(islice(file, HEAD_ROWS))
        separator = max(SEPARATORS, key=lambda mark: _fitness(_split(lines, mark)))
        head = _split(lines, separator)
        if (top := find_header(head)) is None:
            raise no_header(path)
        return _read_body(path, separator, head, top)
    except (UnicodeDecodeError, pa.ArrowInvalid, csv.Error) as error:
        if isinstance(error, UnicodeDecodeError) or "UTF8" in str(error):
            raise InputError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8' or xlsx") from None
        raise InputError(f"{path} is not a readable table: {str(error).splitlines()[0]}") from None


def _split(lines: list[str], separator: str) -> list[list[str]]:
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def _fitness(head: list[list[str]]) -> tuple[bool, bool, int]:
    """How well a separator splits the first rows. Decimal commas split data but no header."""
    top = find_header(head)
    if top is None:
        return False, False, 0
    width = len(head[top])
    body = [row for row in head[top + 1 :] if any(map(str.strip, row))][:20]
    even = 2 * sum(len(row) == width for row in body) > len(body)
    numeric = any(is_number(cell) for row in body for cell in row)
    return even and numeric, numeric and width > 1, width


def _read_body(path: Path, separator: str, head: list[list[str]], top: int) -> Grid:
    header = head[top]
    first = next((row for row in head[top + 1 :] if any(map(str.strip, row))), header)
    # The header and the rows need not agree on a separator at the end of the line.
    shorter, longer = sorted([header, first], key=len)
    width = len(header) if any(map(str.strip, longer[len(shorter) :])) else len(first)
    check_size(path, columns=width)
    skipped: list[int] = []
    ragged: list[pyarrow.csv.InvalidRow] = []

    def on_other_width(row: pyarrow.csv.InvalidRow) -> str:
        if row.number > top + 1 and row.text.replace(separator, "").strip():
            ragged.append(row)
            return "error"
        skipped.append(row.number)
        return "skip"

    names = [str(index) for index in range(width)]
    batches, count = [], 0
    try:
        with pa.OSFile(str(path)) as file:
            for batch in pyarrow.csv.open_csv(
                file,
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=BLOCK_BYTES, column_names=names
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=separator,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=on_other_width,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            ):
                count += len(batch)
                check_size(path, rows=count - top - 1, cells=count * width)
                batches.append(batch.columns)
    except pa.ArrowInvalid:
        if not ragged:
            raise
        raise _ragged_error(path, ragged[0], separator) from None

    rows = np.delete(np.arange(1, count + len(skipped) + 1), np.array(skipped, dtype=int) - 1)
    start = int(np.searchsorted(rows, top + 2))
    # Each column's pieces are released as it is joined, so that the table is held once.
    columns = [pa.concat_arrays([b.pop(0) for b in batches])[start:] for _ in names if batches]
    grid = Grid(str(path), (header + [""] * width)[:width], columns, rows[start:])
    _refuse_swallowed_rows(grid, separator)
    return grid


def _ragged_error(path: Path, row: pyarrow.csv.InvalidRow, separator: str) -> InputError:
    cause = ""
    if "\n" in row.text:
        cause = "; a quotation mark may be left open"
    elif separator == "," and row.actual_columns > row.expected_columns:
        cause = "; a cell that holds a comma, a decimal one too, needs quotation marks"
    cells = f"{row.actual_columns} cell{'s' * (row.actual_columns != 1)}"
    return InputError(
        f"{path}, row {row.number}: {cells} where the table has {row.expected_columns}{cause}"
    )


def _refuse_swallowed_rows(grid: Grid, separator: str) -> None:
    """A quotation mark left open makes one cell of the rows that follow it."""
    mark = f"[{separator}]"
    whole_row = rf"[\r\n](?:[^\r\n{separator}]*{mark}){{{min(len(grid.columns) - 1, 20)}}}"
    for column in grid.columns:
        if b"\n" in content(column) and (swallowed := matches(column, whole_row)).any():
            row = grid.rows[np.argmax(swallowed)]
            raise InputError(f"{grid.source}, row {row}: a quotation mark is left open")
