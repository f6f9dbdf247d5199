"""The commands that the docs print, and a shell that runs them from the docs' own text.

A new command needs no test of its own. If it starts with one of `PROGRAMS`, test_commands.py or
test_install.py runs it, after filling in its placeholders. Give it a line in `SMALLEST` if it is
long or needs an argument. Any other command fails test_commands.py until its section is in
`SECTIONS`, which names the tests that run a whole section in an environment of their own.
"""

import json
import os
import re
import signal
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from bootstrap.packages import TORCH_INDEX
from tests.environments import ROOT, inherited

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")), ROOT / "data/README.md"]

# What makes `inline code` a command. In a block that names no other language, every line is one.
COMMAND = re.compile(
    r"(\w+=\S+ )*(\S*[/%])?(python[\d.]*|py|pip3?|uv|regression-course|jupyter\S*|conda|\w*mamba"
    r"|pytest|ruff|mypy|git|npm|npx|sudo|apt\S*|brew|docker|curl|bash|sh|source|cd|rm|cp|mv) \S"
)
PROGRAMS = {
    # These need a copy of the course in which start.py has run.
    "test_install.py": re.compile(r"python (start\.py|-m benchmarks\.starting)|\.venv/bin/|pip "),
    "test_commands.py": re.compile(
        r"regression-course |python -m |jupyter |bash |sudo apt |git pull"
    ),
}
SECTIONS = {
    ("set-up.md", "With conda"): "test_install.py",
    ("set-up.md", "As a package"): "test_install.py",
    ("set-up.md", "On Colab"): "test_install.py",
    ("set-up.md", "Keras on TensorFlow"): "test_tensorflow.py",
    ("class-server.md", None): "test_hub.py",  # the whole page
}
SMALLEST = {
    "bash .ci/run": "bash -n .ci/run",  # that is what is running us
    "sudo apt install bubblewrap": "apt install --simulate bubblewrap",
    "jupyter execute": "{} work/00_start_here.ipynb",
    "python start.py test": "{} -n0 notebooks/00_start_here.ipynb",
    "python start.py test -m slow": "{} -n0 tests/test_bootstrap.py -k usual_name",
    "python -m benchmarks.coverage": "{} 1 2000 WORLD",
    "python -m benchmarks.explorers": "{} 00",
    "python -m benchmarks.lessons": "{} 01",
    "python -m benchmarks.marking 30": "python -m benchmarks.marking 1 --alone",
    "python -m benchmarks.own_data": "{} table.csv",
    "python -m benchmarks.servers hub 10": "python -m benchmarks.servers hub 1",
    "python -m benchmarks.starting": "{} 1",
    "python -m benchmarks.streaming": "{} --file-mb 801 --cap-mb 800",
}
PATIENCE = 1200  # seconds, after which a command fails instead of holding up the suite
LAUNCH = re.compile(r"(start\.py(?! test)|regression-course start)(?!.*--no-launch)")


@dataclass(frozen=True)
class Command:
    page: str
    section: str
    text: str

    @property
    def tested_in(self):
        own = SECTIONS.get((self.page, self.section)) or SECTIONS.get((self.page, None))
        return own or next((file for file, p in PROGRAMS.items() if p.match(self.text)), None)


def read(page):
    section, language = "", None
    for line in page.read_text(encoding="utf-8").splitlines():
        line = line.strip()
        if line.startswith("```"):
            language = line[3:] if language is None else None
        elif language in ("", "bash", "sh", "shell", "console"):
            if text := re.sub(r"(^|\s+)#.*", "", line):
                yield Command(page.name, section, text)
        elif language is None and line.startswith("#"):
            section = line.lstrip("# ")
        elif language is None:
            for text in filter(COMMAND.match, re.findall(r"`([^`]+)`", line)):
                yield Command(page.name, section, text)


PRINTED = [command for page in PAGES for command in read(page)]


def section(page, heading):
    """The commands under a heading, in order."""
    texts = [c.text for c in PRINTED if (c.page, c.section) == (page, heading)]
    assert texts and (page, heading) in SECTIONS
    return texts


def single(file):
    """The commands that a test file runs one by one, less bare names of those printed in full."""
    texts = [c.text for c in PRINTED if c.tested_in == file and (c.page, c.section) not in SECTIONS]
    names = re.findall(r"^(regression-course \w+) ", "\n".join(texts), re.MULTILINE)
    return [text for text in dict.fromkeys(texts) if text not in names]


def shell(*lines, cwd, scripts=None, fill=(), **variables):
    """Run lines in one shell, and return what they printed. A server is stopped once it answers."""
    script = "\n".join(SMALLEST.get(line, "{}").format(line) for line in lines)
    for placeholder, value in dict(fill).items():
        script = re.sub(rf"(?<!\w){re.escape(placeholder)}(?!\w)", str(value), script)
    assert TORCH_INDEX not in script or inherited()["COURSE_TORCH_INDEX"], "give it a stand-in"
    path = os.pathsep.join(map(str, [*filter(None, [scripts]), *os.get_exec_path()]))
    with tempfile.TemporaryDirectory() as name, tempfile.TemporaryFile("w+") as log:
        settings = {"ServerApp": {"allow_root": True, "ip": "127.0.0.1", "browser": "true %s"}}
        Path(name, "jupyter_server_config.json").write_text(json.dumps(settings))
        own = {"PATH": path, "JUPYTER_CONFIG_DIR": name, "JUPYTER_RUNTIME_DIR": name}
        with subprocess.Popen(
            ["bash", "-ec", script],
            cwd=cwd,
            env=inherited() | own | variables,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        ) as process:
            hung = threading.Timer(PATIENCE, os.killpg, [process.pid, signal.SIGKILL])
            hung.daemon = True
            hung.start()
            worked = _serves(process, Path(name)) if LAUNCH.search(script) else process.wait() == 0
            hung.cancel()
        log.seek(0)
        said = log.read()
    assert worked, f"{script}\nfailed:\n{said[-6000:]}"
    return said


def _serves(process, runtime):
    """Whether JupyterLab comes up with the lessons in it."""
    while not list(runtime.glob("jpserver-*-open.html")):  # written after the file that we read
        if process.poll() is not None:
            return False
        time.sleep(0.2)
    try:
        server = json.loads(next(runtime.glob("jpserver-*.json")).read_text())
        address = f"{server['url']}api/contents?token={server['token']}"
        with build_opener(ProxyHandler({})).open(address, timeout=60) as answer:
            return b"00_start_here.ipynb" in answer.read()
    finally:
        os.killpg(process.pid, signal.SIGKILL)
