"""The sizes past which input is refused. Each is checked before the memory is spent."""

from assay._runtime.errors import AssayError

MOST_COLUMNS = 50_000
MOST_CELLS = 1_000_000_000
MOST_LINE_BYTES = 16 * 2**20
MOST_BYTES = 8 * 2**30
# Real tables pack 3 to 50 times. Small ones may pack as tightly as they like.
MOST_EXPANSION = 200
FREE_BYTES = 256 * 2**20
# A grid that is nearly all gaps costs memory out of all proportion to its file.
FREE_CELLS = 20_000_000
MOST_CELLS_PER_BYTE = 50


def check_unpacked(source: str, unpacked: int, packed: int) -> None:
    """Refuse input that is too large, or that grows too much when unpacked."""
    if unpacked > MOST_BYTES:
        raise AssayError(
            f"{source} holds more than the limit of {MOST_BYTES // 2**30} GB. Split it, or take a sample."
        )
    check_expansion(source, unpacked, packed)


def check_expansion(source: str, unpacked: int, packed: int) -> None:
    """Refuse input that grows too much when unpacked."""
    if unpacked > max(FREE_BYTES, MOST_EXPANSION * packed):
        raise AssayError(
            f"{source} unpacks to more than {FREE_BYTES // 2**20} MB and over {MOST_EXPANSION} times "
            "its size, "
            "which is past the limit. If it is a real table, unpack it or save it as CSV first."
        )


def check_shape(source: str, rows: int, columns: int, size: int | None = None) -> None:
    """Refuse a table with too many columns or cells, or far more cells than its `size` in bytes fills."""
    if columns > MOST_COLUMNS:
        raise AssayError(
            f"{source} has {columns:,} columns; the limit is {MOST_COLUMNS:,}. "
            "Are its rows and columns swapped?"
        )
    most = MOST_CELLS if size is None else min(MOST_CELLS, max(FREE_CELLS, MOST_CELLS_PER_BYTE * size))
    if rows * columns > most:
        raise AssayError(
            f"{source} spans {rows:,} rows and {columns:,} columns; the limit for it is {most:,} cells. "
            "Remove any stray cell far from the table, or take a sample."
        )


def check_lines(source: str, data: bytes) -> None:
    """Refuse text with an overlong line, and so any overlong cell on one line."""
    start = 0
    while len(data) - start > MOST_LINE_BYTES:
        end = start + MOST_LINE_BYTES + 1
        last = data.rfind(b"\n", start, end)
        start = (last if last >= 0 else data.rfind(b"\r", start, end)) + 1
        if not start:
            raise AssayError(
                f"{source} has a line or cell longer than the limit of {MOST_LINE_BYTES // 2**20} MB."
            )
