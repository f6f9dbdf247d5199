import shutil
import sys

import pytest


@pytest.fixture
def confined(require):
    require(sys.platform == "linux" and shutil.which("bwrap"), "needs Linux and bubblewrap")
