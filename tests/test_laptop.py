"""A learner's first two sittings on Windows or macOS. On Linux, it is Windows under Wine."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest
import urllib3
from websocket import create_connection

from tests import wine
from tests.environments import checkout, inherited
from tests.marking.common import CHECK, RIGHT, rmse
from tests.running import LESSONS

pytestmark = pytest.mark.slow

LESSON = LESSONS["01"].name
FOLDER = "cours d'été"


def test_a_learner_installs_answers_comes_back_and_is_marked(laptop):
    assert "Installing" in laptop.start("--no-launch")
    assert all((laptop.course / "work" / path.name).exists() for path in LESSONS.values())

    copy = laptop.course / "work" / LESSON
    notebook = json.loads(copy.read_bytes())
    (exercise,) = (cell for cell in notebook["cells"] if CHECK in "".join(cell["source"]))
    exercise["source"] = rmse(RIGHT)
    copy.write_text(json.dumps(notebook), encoding="utf-8")

    with jupyterlab(laptop) as (printed, server):
        assert "Installing" not in printed and "Updating" not in printed
        assert "jupyter-config-data" in server.ask(f"lab/tree/{LESSON}")
        assert RIGHT in server.ask(f"api/contents/{LESSON}")
        assert "Right" in server.execute(f"import helpers, numpy as np\n{rmse(RIGHT)}")

    report = laptop.start("test", "-q", "-n0", f"notebooks/{LESSON}")
    assert " passed" in report and "skipped" not in report
    assert "work: 1 of 10" in laptop.course_command("grade", "work", "--unconfined", "--lessons=1")


@pytest.fixture
def laptop(require):
    # On Windows, the path of pytest's own temporary folder is too long for the libraries.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        settings = dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"], f"{name}/jupyter")
        if sys.platform != "linux":
            yield Laptop(checkout(folder / FOLDER), [sys.executable], settings)
            return
        require(all(map(shutil.which, wine.TOOLS)), f"needs {', '.join(wine.TOOLS)}")
        with wine.windows(folder) as (python, variables):
            yield Laptop(checkout(folder / "drive_c" / FOLDER), python, settings | variables)


@dataclass
class Laptop:
    course: Path
    python: list[str]  # the program, after whatever emulates it
    variables: dict[str, str]

    @contextmanager
    def begin(self, *command):
        with subprocess.Popen(
            command,
            cwd=self.course,
            env=inherited() | self.variables,
            stdin=subprocess.PIPE,  # under Wine, Python's three streams must be pipes
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process:
            try:
                yield process
            finally:
                process.terminate()

    def run(self, *command):
        with self.begin(*command) as process:
            printed = process.communicate(timeout=1800)[0]
        assert process.returncode == 0, printed[-6000:]
        return printed

    def start(self, *arguments):
        return self.run(*self.python, "start.py", *arguments)

    def course_command(self, *arguments):
        (command,) = self.course.glob(".venv/*/regression-course*")
        return self.run(*self.python[:-1], command, *arguments)


@dataclass
class Server:
    port: int
    token: str

    def address(self, scheme, path):
        return f"{scheme}://127.0.0.1:{self.port}/{path}?token={self.token}"

    def ask(self, path, method="GET"):
        patient = urllib3.Retry(connect=9, backoff_factor=0.2)  # it prints before it listens
        response = urllib3.request(method, self.address("http", path), retries=patient, timeout=300)
        assert response.status < 300, response.data
        return response.data.decode()

    def execute(self, code):
        """All that a new kernel says until it has run the code."""
        kernel = json.loads(self.ask("api/kernels", "POST"))["id"]
        request = {
            "channel": "shell",
            "header": {"msg_id": "cell", "msg_type": "execute_request", "version": "5.3"},
            "parent_header": {},
            "metadata": {},
            "content": {"code": code, "silent": False},
        }
        address, replies = self.address("ws", f"api/kernels/{kernel}/channels"), []
        with closing(create_connection(address, timeout=300)) as socket:
            socket.send(json.dumps(request))
            while {"execution_state": "idle"} not in replies:
                reply = json.loads(socket.recv())
                if reply["parent_header"].get("msg_id") == "cell":
                    replies.append(reply["content"])
        return str(replies)


@contextmanager
def jupyterlab(laptop):
    """What start.py printed until it gave its server's address, and that server."""
    options = ["--no-browser", "--ip=127.0.0.1", "--port=0", "--allow-root"]
    with laptop.begin(*laptop.python, "start.py", *options) as process:
        printed = ""
        while not (found := re.search(r"//127\.0\.0\.1:(\d+)/\S*token=(\w+)", printed)):
            line = process.stdout.readline()
            assert line, printed
            printed += line
        server = Server(int(found[1]), found[2])
        try:
            yield printed, server
        finally:
            server.ask("api/shutdown", "POST")
            printed += process.communicate(timeout=120)[0]
        assert process.returncode == 0, printed
