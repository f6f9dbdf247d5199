"""How large a file may be. Each limit is checked before the memory is spent."""

MAX_BYTES = 200_000_000
MAX_CELLS = 10_000_000

ADVICE = "Save fewer rows or columns to a new file, and read that."


def check_bytes(size: int, subject: str) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"{subject} {size / 1e6:,.1f} MB, and the limit is {MAX_BYTES / 1e6:,.0f} MB. {ADVICE}"
        )


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise ValueError(
            f"The table spans about {count:,} cells, and the limit is {MAX_CELLS:,}. {ADVICE}"
        )
