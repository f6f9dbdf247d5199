"""A second ``python start.py`` beside a bare ``jupyter lab``, and help beside ``import numpy``.

python -m benchmarks.starting [ROUNDS]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from tests.browser import free_port
from tests.environments import ROOT

SCRIPTS = Path(sys.executable).parent
QUIET = subprocess.DEVNULL


def until_it_ends(*command: str | Path) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=ROOT, stdout=QUIET, stderr=QUIET)
    return time.perf_counter() - started


def until_it_answers(*command: str | Path) -> float:
    port = free_port()
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"JUPYTER_CONFIG_DIR": home, "JUPYTER_RUNTIME_DIR": home}
        started = time.perf_counter()
        with subprocess.Popen(
            [*command, *options], cwd=ROOT, env=environment, stdout=QUIET, stderr=QUIET
        ) as server:
            while not answers(port):
                if server.poll() is not None:
                    sys.exit(f"{command} stopped before it answered.")
                time.sleep(0.01)
            seconds = time.perf_counter() - started
            server.terminate()
    return seconds


def answers(port: int) -> bool:
    connection = HTTPConnection("127.0.0.1", port)
    try:
        connection.request("GET", "/api")
        return connection.getresponse().status == 200
    except ConnectionError:
        return False
    finally:
        connection.close()


def compare(name: str, ours: Callable[[], float], peer: Callable[[], float], rounds: int) -> None:
    pairs = [(ours(), peer()) for _ in range(rounds)]
    mine, theirs = map(median, zip(*pairs, strict=True))
    print(f"{name}: {mine:.2f} s against {theirs:.2f} s, {mine / theirs:.2f} times", flush=True)


def main(rounds: int) -> None:
    subprocess.run([sys.executable, "start.py", "--no-launch"], cwd=ROOT, check=True)
    second_start = partial(until_it_answers, sys.executable, "start.py")
    bare = partial(until_it_answers, SCRIPTS / "jupyter", "lab")
    compare("Second start, and jupyter lab", second_start, bare, rounds)
    numpy = partial(until_it_ends, sys.executable, "-c", "import numpy")
    for name, argument in {"Help": "--help", "A usage error": "grade"}.items():
        command = partial(until_it_ends, SCRIPTS / "regression-course", argument)
        compare(f"{name}, and import numpy", command, numpy, rounds)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 9)
