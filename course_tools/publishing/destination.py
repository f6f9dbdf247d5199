"""Write generated files into a folder without harming anything else that is in it."""

import json
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from course_tools.errors import UserError

Record = dict[str, list[str]]  # for each file that we wrote, the digests that it may have


def publish(files: Mapping[str, bytes], folder: Path, command: str) -> None:
    """Write the files, and remove those of an earlier build that are no longer wanted.

    A hidden record says what was written. A file that it does not list, or that has been edited
    since, is somebody's own: if one is in the way, nothing is changed.
    """
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder, which need not exist yet.")
    folder = folder.resolve()
    record = folder / f".regression-course-{command}.json"
    before = _read(record)
    ours = {name for name, digests in before.items() if _is_ours(folder, name, digests)}
    if blocked := [name for name in files if name not in ours and _is_taken(folder, name)]:
        others = f" (and {len(blocked) - 1} more)" if len(blocked) > 1 else ""
        raise UserError(
            f"Nothing was written, because that would replace {folder / blocked[0]}{others}, which "
            f"the {command} command did not make or which has been edited since. "
            "Move it away, or name another folder."
        )

    after = {name: [_digest(content)] for name, content in files.items()}
    folder.mkdir(parents=True, exist_ok=True)
    # Claim the old and the new contents first, so that an interrupted build can be run again.
    _write(record, after | {name: before[name] + after.get(name, []) for name in ours})
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    for name in ours - set(files):
        (folder / name).unlink()
    _write(record, after)


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()


def _is_direct(folder: Path, name: str) -> bool:
    """Whether a name stays inside the folder, and passes through no symbolic link."""
    path = folder / name
    return path.is_relative_to(folder) and path.resolve() == path


def _is_ours(folder: Path, name: str, digests: list[str]) -> bool:
    path = folder / name
    return _is_direct(folder, name) and path.is_file() and _digest(path.read_bytes()) in digests


def _is_taken(folder: Path, name: str) -> bool:
    path = folder / name
    under_a_file = any(parent.is_file() for parent in path.parents)
    return path.exists() or under_a_file or not _is_direct(folder, name)


def _read(record: Path) -> Record:
    if not record.exists() and not record.is_symlink():
        return {}
    try:
        written = json.loads(record.read_bytes())["written"]
        if not record.is_symlink():
            return {name: list(digests) for name, digests in written.items()}
    except (ValueError, LookupError, TypeError, AttributeError, FileNotFoundError):
        pass
    raise UserError(
        f"{record} should list the files of the last build, but cannot be read. "
        "Name another folder, or empty this one."
    )


def _write(record: Path, written: Record) -> None:
    record.write_text(json.dumps({"written": written}, indent=1), encoding="utf-8")
