"""JupyterHub for a class: each learner logs in and gets a copy of the lessons.

Start it from the course's conda environment, as docs/class-server.md describes.
"""

import os
import sys
from pathlib import Path

c = get_config()  # noqa: F821 - JupyterHub provides it

# Learners log in with their accounts on this machine, if they belong to this group.
c.PAMAuthenticator.allowed_groups = {"regression"}
# Only this machine can connect. Put an HTTPS proxy in front, so that passwords are not exposed.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"

# The copy is made as the learner, at each log-in, and never overwrites anything.
c.Spawner.cmd = [
    "sh",
    "-c",
    'regression-course start "$HOME/regression" --no-launch && exec jupyterhub-singleuser "$@"',
    "sh",
]
c.Spawner.default_url = "/lab/tree/regression/00_start_here.ipynb"
c.Spawner.args = ["--MappingKernelManager.transport_encryption=auto"]
c.Spawner.http_timeout = 120  # a whole class logs in at once
c.Spawner.environment = {
    "PATH": os.pathsep.join([str(Path(sys.prefix, "bin")), os.defpath]),
    # With one thread each, learners share the processors instead of fighting over them.
    **dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1"),
}
