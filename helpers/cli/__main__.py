"""``python -m helpers.cli`` is ``regression-course``."""

import sys

from helpers.cli import main

sys.exit(main())
