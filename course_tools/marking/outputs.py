"""Where a run's results go. Nothing that is there already is destroyed."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path


@dataclass(frozen=True)
class Outputs:
    table: Path

    @property
    def backup(self) -> Path:
        return self.table.with_name(f"{self.table.name}.bak")

    @property
    def feedback(self) -> Path:
        return self.table.with_name(f"{self.table.stem}_feedback")

    @property
    def record(self) -> Path:
        """What one run needs to know about the last."""
        return self.table.with_name(f".{self.table.stem}_record")

    @cached_property
    def earlier(self) -> Path:
        """A new folder for whatever this run replaces."""
        folder = self.table.with_name(f"{self.table.stem}_earlier")
        return next(path for n in count(1) if not (path := folder / str(n)).exists())

    def beside(self, word: str) -> Path:
        """A new name for a table that must not, or cannot, replace the main one."""
        names = (f"{self.table.stem}_{word}{n if n > 1 else ''}.csv" for n in count(1))
        return next(path for name in names if not (path := self.table.with_name(name)).exists())

    def include(self, path: Path) -> bool:
        """Whether a path is one of these, for they may lie among the submissions."""
        ending = r"(?i:\.csv)(\.bak)?|_feedback|_earlier|_(new|partial)\d*\.csv"
        is_named = re.fullmatch(f"{re.escape(self.table.stem)}({ending})", path.name)
        return bool(is_named) and path.parent.resolve() == self.table.parent

    def set_aside(self, path: Path) -> None:
        self.earlier.mkdir(parents=True, exist_ok=True)
        path.rename(self.earlier / path.name)
