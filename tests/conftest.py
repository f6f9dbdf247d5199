import os

import matplotlib
import pytest

from tests import running

# Tests run in parallel, and on data this small extra threads only get in each other's way.
os.environ.setdefault("OMP_NUM_THREADS", "1")
matplotlib.use("agg")


@pytest.fixture
def require():
    """Skip when a tool is missing. In CI, where .ci/run provides it, fail."""

    def require(found, reason):
        if not found:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return require


@pytest.fixture
def browser(require):
    """The module that drives Chromium."""
    from importlib.util import find_spec

    require(find_spec("playwright"), "needs Playwright: pip install -e '.[dev]'")
    from tests import browser

    require(browser.chromium(), "needs Chromium on the PATH, or its location in CHROMIUM")
    return browser


@pytest.fixture
def cell():
    """Run source code as a notebook cell would, and return the notebook's variables."""
    variables = {"__name__": "__main__"}
    running.run_cell("import numpy as np\nimport pandas as pd", variables)
    return lambda source: running.run_cell(source, variables)
