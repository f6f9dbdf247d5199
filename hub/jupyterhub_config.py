"""JupyterHub for a class: each learner logs in and gets an up-to-date copy of the lessons.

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

# This runs as the learner. Their server starts even if the first two steps fail.
START = """
regression-course start ~/regression --no-launch
left_off=$(python -P -c 'import pathlib, urllib.parse, course_tools.bookmark as bookmark
print(urllib.parse.quote(bookmark.last_worked_in(pathlib.Path.home() / "regression")))')
JUPYTERHUB_DEFAULT_URL=/lab/tree/regression/$left_off exec jupyterhub-singleuser "$@"
"""
c.Spawner.cmd = ["sh", "-c", START, "sh"]
c.Spawner.args = [
    "--MappingKernelManager.transport_encryption=auto",
    # Learners cannot change the shared environment, so JupyterLab need not look for additions.
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
c.Spawner.http_timeout = 120  # a whole class logs in at once
c.Spawner.environment = {
    "PATH": os.pathsep.join([str(Path(sys.prefix, "bin")), os.defpath]),
    # With one thread each, learners share the processors instead of fighting over them.
    **dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1"),
}
