"""Set up the course, then open it or test it. Needs only Python 3.11 to 3.14.

python start.py [JupyterLab options]
python start.py test [pytest options]
"""

# Whatever Python is at hand runs this file, so it keeps to syntax that even Python 2 can read.
import os
import sys

if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(
            "The course needs Python 3.11 to 3.14, and this is " + sys.version.split()[0] + "."
        )

    # An old package on PYTHONPATH could hide one of the standard library's, so those go last.
    personal = set(map(os.path.abspath, os.environ.get("PYTHONPATH", "").split(os.pathsep)))
    sys.path.sort(key=lambda folder: folder in personal)
    sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))

    from bootstrap.entry import main

    sys.exit(main(sys.argv[1:]))
