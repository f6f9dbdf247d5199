"""The first process inside the sandbox. It loads the libraries once, then forks for each answer.

Two time limits on its input announce a job. The child reads the job and writes the reply itself, so
this process, and with it every later child, never holds anyone's code.
"""

import ctypes
import os
import resource
import select
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

from course_tools.marking.jobs import mark, warm_up
from course_tools.marking.marks import (
    LIMITS,
    MAX_REPLY_BYTES,
    MEMORY_MEGABYTES,
    SLOW_SET_UP,
    TIMED_OUT,
    Limits,
)

LIBC = ctypes.CDLL(None)
MFD_CLOEXEC, PR_SET_DUMPABLE = 1, 4
SCRATCH = [Path("/tmp/scratch"), Path("/dev/shm")]


def serve(ids: list[str]) -> None:
    if os.getpid() != 1:
        sys.exit("This process kills all others, so it runs only as the first in a sandbox.")
    replies = os.dup(1)
    os.dup2(2, 1)
    for id in ids:
        warm_up(id)
    # From within its namespace, the first process gets only the signals that it handles.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    LIBC.prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)  # and now nothing can trace it either
    os.write(replies, b"ready\n")
    while limits := os.read(0, LIMITS.size):
        _answer_one(replies, Limits(*LIMITS.unpack(limits)))
        for path in (path for folder in SCRATCH for path in folder.iterdir()):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()


def _answer_one(replies: int, limits: Limits) -> None:
    reply = LIBC.memfd_create(b"reply", MFD_CLOEXEC)  # conda's Python has no os.memfd_create
    finished, running = os.pipe()
    if os.fork() == 0:
        try:
            os.close(replies)
            job = sys.stdin.buffer.readline()
            _limit_resources()
            os.write(reply, mark(job, ready=lambda: os.write(running, b".")))
            os.write(running, b".")
        finally:
            os._exit(0)
    os.close(running)
    late = None
    for seconds, verdict in zip(limits, [SLOW_SET_UP, TIMED_OUT], strict=True):
        if not select.select([finished], [], [], seconds)[0]:
            late = verdict
            break
        os.read(finished, 1)
    with suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)  # the child, and anything that it started
    with suppress(ChildProcessError):
        while True:
            os.wait()
    if late:
        os.ftruncate(reply, 0)
        os.pwrite(reply, late.to_json(), 0)
    size = min(os.fstat(reply).st_size, MAX_REPLY_BYTES)
    os.write(replies, b"%d\n" % size)
    sent = 0
    while sent < size:
        sent += os.sendfile(replies, reply, sent, size - sent)
    os.close(reply)
    os.close(finished)


def _limit_resources() -> None:
    # Data, not address space, most of which a library's own code takes when it is imported.
    loaded = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    limits = {
        resource.RLIMIT_DATA: loaded + MEMORY_MEGABYTES * 2**20,
        resource.RLIMIT_FSIZE: 50 * 2**20,
        resource.RLIMIT_NPROC: 32,
        resource.RLIMIT_CORE: 0,
    }
    for kind, limit in limits.items():
        resource.setrlimit(kind, (limit, limit))


if __name__ == "__main__":
    serve(sys.argv[1:])
