"""A real JupyterHub on loopback, with the course's own configuration, and learners who use it."""

import os
import secrets
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser

from tests.browser import Lab, free_port, wait_for_port
from tests.environments import checkout, conda, run

# Real accounts would change this machine, so only the log-in and the home folders are stand-ins.
STAND_INS = """
load_subconfig({config!r})
c.JupyterHub.authenticator_class = "dummy"
c.DummyAuthenticator.password = {password!r}
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {homes!r}
c.Spawner.args += ["--allow-root", "--LabApp.expose_app_in_browser=True"]
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
"""


@dataclass
class Hub:
    address: str
    password: str
    homes: Path
    pid: int

    def log_in(self, browser: Browser, name: str) -> Lab:
        page = browser.new_context().new_page()
        page.set_default_timeout(300_000)
        page.goto(self.address)
        page.fill("#username_input", name)
        page.fill("#password_input", self.password)
        page.click("#login_submit")
        page.wait_for_url(f"**/user/{name}/lab/**")
        return Lab(page, f"{self.address}/user/{name}", "", self.pid)


@contextmanager
def jupyterhub(folder: Path) -> Iterator[Hub]:
    """Follow docs/class-server.md in a new folder."""
    repository = checkout(folder / "repository")
    prefix = conda(folder / "environment", repository / "environment.yml", "jupyterhub")
    run(prefix / "bin/pip", "install", "--no-deps", "--no-build-isolation", repository)
    password, ports = secrets.token_hex(), [free_port() for _ in range(3)]
    (folder / "config.py").write_text(
        STAND_INS.format(
            config=str(repository / "hub/jupyterhub_config.py"),
            password=password,
            homes=str(folder / "homes" / "{username}"),
            ports=ports,
        )
    )
    environment = os.environ | {"PATH": f"{prefix / 'bin'}{os.pathsep}{os.defpath}"}
    command = [str(prefix / "bin/jupyterhub"), "--config", "config.py"]
    with (
        (folder / "hub.log").open("wb") as log,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            wait_for_port(ports[0], server)
            wait_for_port(ports[1], server)
            while b"JupyterHub is now running" not in (folder / "hub.log").read_bytes():
                assert server.poll() is None, (folder / "hub.log").read_text()
                time.sleep(0.2)
            yield Hub(f"http://127.0.0.1:{ports[0]}", password, folder / "homes", server.pid)
        finally:
            server.terminate()
