"""``python -m course_tools`` is ``regression-course``."""

import sys

from course_tools.cli import main

sys.exit(main())
