"""Running lesson 19's own cells on a table, with settings overridden as papermill would."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from helpers.paths import NOTEBOOKS

LESSON = NOTEBOOKS / "19_your_own_data.ipynb"


def run_cells(
    variables: dict[str, Any], settings: dict[str, Any], figures: bool = True, path: Path = LESSON
) -> Iterator[str]:
    """Run the cells in ``variables`` one at a time, yielding the source of each once it has run."""
    for cell in json.loads(path.read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code" and (figures or "alt" not in cell["metadata"]):
            source = "".join(cell["source"])
            exec(source, variables)
            if "parameters" in cell["metadata"].get("tags", []):
                variables |= settings
            yield source
