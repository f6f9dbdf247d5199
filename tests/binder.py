"""What repo2docker builds and BinderHub launches, replayed in a folder in place of an image.

The steps are those of repo2docker's conda buildpack, whose own files give the versions.
"""

import os
import re
import secrets
import ssl
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.environments import checkout, inherited, run

REPO2DOCKER = "jupyter-repo2docker==2026.4.0"
# The course uses neither, and the mirror of conda-forge that we test with lacks their files.
LEFT_OUT = re.compile(r".*/(alembic|jupyter-offlinenotebook)-\d.*\n")


@dataclass
class Image:
    home: Path  # the repository is the home folder
    variables: dict[str, str]

    def run(self, *command: object) -> str:
        return run(*command, cwd=self.home, **self.variables)

    @contextmanager
    def launch(self, port: int) -> Iterator[tuple[subprocess.Popen[bytes], str, str]]:
        """The server, its address and its token. Unlike Binder's, it listens on loopback only."""
        token = secrets.token_hex()
        settings = ["base_url=/user/visitor/", f"token={token}", "trust_xheaders=True"]
        command = ["binder/start", "jupyter-lab", "--ip=127.0.0.1", f"--port={port}"]
        command += [f"--{app}App.{s}" for app in ["Notebook", "Server"] for s in settings]
        command += ["--allow-root", "--no-browser", "--LabApp.expose_app_in_browser=True"]
        command += ["--LabApp.extension_manager=readonly"]  # or it would ask PyPI for a list
        with subprocess.Popen(command, cwd=self.home, env=inherited() | self.variables) as server:
            try:
                yield server, f"http://127.0.0.1:{port}/user/visitor", token
            finally:
                server.terminate()


def build(folder: Path) -> Image:
    home, conda = checkout(folder / "home"), folder / "conda"
    prefix = conda / "envs/notebook"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder, REPO2DOCKER)
    buildpack = folder / "repo2docker/buildpacks/conda"
    script = (buildpack / "install-base-env.bash").read_text()
    tools = re.findall(r'export (MAMBA|CONDA)_VERSION="(.+)"', script)
    pins = [f"{name.lower()}={version}" for name, version in tools]
    run("micromamba", "create", "--yes", "--quiet", "--prefix", conda, "-c", "conda-forge", *pins)
    (conda / ".condarc").write_text(re.findall(r"\.condarc\n(.*?)EOT", script, re.S)[0])

    (python,) = re.findall(r"- python=(.+)", (home / "binder/environment.yml").read_text())
    frozen = (buildpack / f"environment.py-{python}-linux-64.lock").read_text()
    (folder / "environment.lock").write_text(LEFT_OUT.sub("", frozen))
    image = Image(
        home,
        {
            "HOME": str(home),
            "PATH": os.pathsep.join([str(prefix / "bin"), str(conda / "bin"), os.defpath]),
            "NB_PYTHON_PREFIX": str(prefix),
            "MAMBA_ROOT_PREFIX": str(conda),
            "MAMBA_SSL_VERIFY": ssl.get_default_verify_paths().cafile,  # trust what Python does
            "MAMBA_ALWAYS_YES": "true",
        },
    )
    image.run("mamba", "create", "-p", prefix, "--file", folder / "environment.lock")
    (prefix / "conda-meta/history").write_text("\n")
    image.run("mamba", "env", "update", "-p", prefix, "--file", "binder/environment.yml")
    image.run("binder/postBuild")
    return image
