"""Where submitted code runs: in a bubblewrap sandbox or, on request, in a plain process."""

import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from threading import Lock

import course_tools
import helpers
from course_tools.errors import UserError
from course_tools.marking.jobs import mark
from course_tools.marking.marks import (
    CRASHED,
    LIMITS,
    MAX_REPLY_BYTES,
    SLOW_SET_UP,
    TIMED_OUT,
    Limits,
    Mark,
)
from helpers.paths import DATA, SOLUTIONS

ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
SCRATCH_BYTES = str(100 * 2**20)
START_METHOD = "forkserver" if sys.platform == "linux" else "spawn"


def _confine(private: Sequence[Path]) -> list[str]:
    """The start of a command that sees Python, the course's code and data, and nothing else."""
    packages = [Path(package.__path__[0]).resolve() for package in (helpers, course_tools)]
    system = ["/usr", "/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"]
    visible = [*system, sys.prefix, sys.base_prefix, *map(str, [*packages, SOLUTIONS, DATA])]
    environment = ONE_THREAD | {
        **dict.fromkeys(["HOME", "TMPDIR"], "/tmp/scratch"),
        **{name: value for name, value in os.environ.items() if name.startswith("OPENBLAS_CORE")},
        "PYTHONPATH": str(packages[0].parent),
        "PYTHONUTF8": "1",
        "USER": "student",
    }
    wrapper, scratch = _scratch_space()
    # Not --clearenv, which bubblewrap 0.4 lacks.
    command = [*wrapper, "env", "-i", *(f"{name}={value}" for name, value in environment.items())]
    command += [str(shutil.which("bwrap")), "--unshare-all", "--unshare-user", "--cap-drop", "ALL"]
    command += ["--as-pid-1", "--new-session", "--die-with-parent"]
    command += ["--proc", "/proc", "--dev", "/dev"]
    for path in visible:
        command += ["--ro-bind-try", path, path]
    for folder in private:  # someone may keep the submissions inside one of those
        if any(folder.is_relative_to(Path(path).resolve()) for path in visible):
            command += ["--tmpfs", str(folder), "--remount-ro", str(folder)]
    command += [*scratch, "/tmp/scratch", *scratch, "/dev/shm"]
    for read_only in ["/", "/dev", "/proc"]:
        command += ["--remount-ro", read_only]
    return [*command, "--chdir", "/tmp/scratch", sys.executable]


def _scratch_space() -> tuple[list[str], list[str]]:
    """What must run in front of bubblewrap, and its options for a folder of limited size."""
    if b"--size" in subprocess.run(["bwrap", "--help"], capture_output=True).stdout:
        return [], ["--size", SCRATCH_BYTES, "--tmpfs"]
    # Before 0.7 it cannot limit one, so it is handed one, mounted where no other process sees it.
    mount = f'mount -t tmpfs -o size={SCRATCH_BYTES} scratch /dev/shm && exec "$@"'
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"], [
        "--bind",
        "/dev/shm",
    ]


def require_confinement(private: Sequence[Path]) -> None:
    """Refuse to go on, unless a sandbox really starts."""
    if shutil.which("bwrap"):
        trial = subprocess.run([*_confine(private), "-c", ""], capture_output=True, text=True)
        if trial.returncode == 0:
            return
        reason = f"bubblewrap could not start ({trial.stderr.strip()})"
    else:
        reason = "bubblewrap, which needs Linux, is not installed"
    raise UserError(
        f"Submitted code cannot be confined here: {reason}. Nothing was run. If the work is your "
        "own, or you trust it with all your files, add --unconfined."
    )


class Sandbox:
    """Marks answers one at a time, each in a new process inside one long-lived sandbox."""

    def __init__(self, ids: Sequence[str], private: Sequence[Path]) -> None:
        self._command = [*_confine(private), "-m", "course_tools.marking.server", *ids]
        self._server: subprocess.Popen[bytes] | None = None
        self._stopped, self._lock = False, Lock()

    def _start(self) -> subprocess.Popen[bytes]:
        with tempfile.TemporaryFile() as log:
            with self._lock:
                if self._stopped:
                    raise CancelledError
                pipe = subprocess.PIPE
                # In a session of its own, it does not take our Ctrl+C for an answer's crash.
                server = self._server = subprocess.Popen(
                    self._command, stdin=pipe, stdout=pipe, stderr=log, start_new_session=True
                )
            assert server.stdout
            if server.stdout.readline() != b"ready\n":
                self.close()
                log.seek(0)
                raise UserError(f"The key failed to load:\n{log.read().decode(errors='replace')}")
        return server

    def mark(self, job: bytes, limits: Limits, retry: bool = True) -> Mark:
        server = self._server or self._start()
        assert server.stdin and server.stdout
        try:
            server.stdin.write(LIMITS.pack(*limits) + job + b"\n")
            server.stdin.flush()
            return Mark.from_json(server.stdout.read(int(server.stdout.readline())))
        except (OSError, ValueError):
            # It stops if it cannot clear up after the last answer, which is not this one's fault.
            self.close()
            return self.mark(job, limits, retry=False) if retry else CRASHED

    def stop(self) -> None:
        """From any thread: abandon the answer in hand, and take no more."""
        with self._lock:
            self._stopped = True
            if server := self._server:
                server.kill()

    def close(self) -> None:
        if server := self._server:
            self._server = None
            server.kill()
            with suppress(OSError, ValueError):
                server.communicate()


class Unconfined:
    """Marks each answer in a new process that has a time limit and no other restraint."""

    def __init__(self) -> None:
        os.environ.update(ONE_THREAD)
        multiprocessing.set_forkserver_preload([__name__, "sklearn.linear_model", "keras"])
        self._child: BaseProcess | None = None
        self._stopped, self._lock = False, Lock()

    def mark(self, job: bytes, limits: Limits) -> Mark:
        context = multiprocessing.get_context(START_METHOD)
        ours, theirs = context.Pipe(duplex=False)
        with ours, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            with self._lock, theirs:
                if self._stopped:
                    raise CancelledError
                child = context.Process(target=_mark_in, args=(scratch, job, theirs))  # type: ignore[attr-defined]
                child.start()
                self._child = child
            try:
                ours.recv_bytes(MAX_REPLY_BYTES)  # no clock runs until the course is imported
                for seconds, late in zip(limits, [SLOW_SET_UP, TIMED_OUT], strict=True):
                    if not ours.poll(seconds):
                        return late
                    reply = ours.recv_bytes(MAX_REPLY_BYTES)
                return Mark.from_json(reply)
            except (EOFError, OSError):
                return CRASHED
            finally:
                child.kill()
                child.join()

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            if self._child:
                self._child.kill()

    def close(self) -> None:
        """Nothing outlives a mark."""


Runner = Sandbox | Unconfined


def _mark_in(folder: str, job: bytes, replies: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the marker, who then stops us
    os.chdir(folder)
    replies.send_bytes(b"started")
    replies.send_bytes(mark(job, ready=lambda: replies.send_bytes(b"ready")))
