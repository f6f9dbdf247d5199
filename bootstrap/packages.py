"""Drive pip inside .venv."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from bootstrap import recipe

TORCH_INDEX = "https://download.pytorch.org/whl/cpu"

# Of a learner's pip settings we follow only these: where packages are, and how to get them.
# The rest, such as `user`, `target` or `no-deps`, would change what is installed, or where.
SOURCES = ["index-url", "extra-index-url", "find-links"]
FOLLOWED = [
    *SOURCES,
    *("no-index", "proxy", "cert", "client-cert", "trusted-host", "keyring-provider", "no-input"),
    *("default-timeout", "timeout", "retries", "resume-retries", "cache-dir", "no-cache-dir"),
    *("use-feature", "use-deprecated"),  # these two choose the store of certificates
    "compile",
]
# `pip config list` is no substitute: it obeys `user` and `quiet`, and hides which file wins.
READ_SETTINGS = """
import contextlib, json, sys
from pip._internal.configuration import Configuration, ConfigurationError
try:
    (configuration := Configuration(isolated=False)).load()
except ConfigurationError as error:
    sys.exit(f"pip cannot read its settings. {error}")
found = {}
for section in ["global", "install", ":env:"]:
    for name in sys.argv[1:]:
        with contextlib.suppress(ConfigurationError):
            found[name] = configuration.get_value(f"{section}.{name}") or found.get(name, "")
print(json.dumps(found))
"""


class Pip:
    """Each step raises CalledProcessError if pip fails, and pip will have said why."""

    def __init__(self) -> None:
        command = [str(recipe.PYTHON), "-c", READ_SETTINGS, *FOLLOWED]
        self.settings: dict[str, str] = json.loads(subprocess.check_output(command))
        tested = ["--constraint", recipe.CONSTRAINTS.name]
        self.options = ["--only-binary=:all:", *([] if recipe.newest() else tested)]
        self.wanted = recipe.requirements()

    def fetch_cpu_torch(self, folder: Path) -> None:
        """On Linux, take PyTorch, and nothing else, from the index that has its CPU build."""
        index = os.environ.get("COURSE_TORCH_INDEX", TORCH_INDEX)
        offline = self.settings.get("no-index", "").lower() in ("1", "y", "yes", "t", "true", "on")
        if sys.platform != "linux" or not index or offline:
            return
        (torch,) = [line for line in self.wanted if re.match(r"torch(?![\w.-])", line)]
        alone = ["--no-deps", *self.options, torch]
        if not recipe.newest() and self._try("install", "--dry-run", "--no-index", "-qqq", *alone):
            return
        impatient = ["--retries=1", "--timeout=8"]
        if self._try("download", f"--index-url={index}", f"--dest={folder}", *impatient, *alone):
            self.wanted[self.wanted.index(torch)] = str(next(folder.glob("*.whl")))
        else:
            print(
                "PyTorch's CPU build could not be fetched, so it comes from pip's usual index. "
                "PyPI's build is a download of about 3 GB, mostly for graphics cards. To try for "
                "the CPU build again instead, press Ctrl+C and repeat the command.",
                flush=True,
            )

    def install_libraries(self, *options: str) -> None:
        upgrade = ["--upgrade", "--upgrade-strategy=eager"] if recipe.newest() else []
        self._run(self.settings, "install", *options, *upgrade, *self.options, *self.wanted)

    def link_course(self) -> None:
        self._run({}, "install", "--quiet", "--no-deps", "--no-build-isolation", "--editable", ".")

    def _try(self, *arguments: str) -> bool:
        """Run pip without the learner's sources, one of which could offer another build."""
        try:
            self._run({k: v for k, v in self.settings.items() if k not in SOURCES}, *arguments)
        except subprocess.CalledProcessError:
            return False
        return True

    def _run(self, settings: dict[str, str], *arguments: str) -> None:
        variables = {name: text for name, text in os.environ.items() if not name.startswith("PIP_")}
        for name, text in settings.items():
            variables[f"PIP_{name.upper().replace('-', '_')}"] = text
        variables["PIP_CONFIG_FILE"] = os.devnull  # pip then reads none of its files
        command = [str(recipe.PYTHON), "-m", "pip", "--disable-pip-version-check", *arguments]
        # pip inherits our lock, so that it still holds if we are killed and pip is not.
        subprocess.run(command, cwd=recipe.ROOT, env=variables, check=True, close_fds=False)
