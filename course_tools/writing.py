"""Writing a file so that an interruption leaves the old one or the new one, and never half."""

import os
from pathlib import Path


def write_whole(path: Path, content: bytes, like: os.stat_result | None = None) -> None:
    """With ``like``, the file takes that one's permissions and dates."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if like:
            draft.chmod(like.st_mode)
            os.utime(draft, ns=(like.st_atime_ns, like.st_mtime_ns))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
