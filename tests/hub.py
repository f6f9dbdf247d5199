"""A real JupyterHub on loopback, set up by the commands in docs/class-server.md, and its users."""

import re
import secrets
import shlex
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Browser

from tests.browser import Lab, free_port, wait_for_port
from tests.environments import ROOT, checkout, run

# Real accounts would change this machine, so only the log-in and the home folders are stand-ins.
STAND_INS = """
c.JupyterHub.authenticator_class = "dummy"
c.DummyAuthenticator.password = {password!r}
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {homes!r}
c.Spawner.args += ["--allow-root", "--LabApp.expose_app_in_browser=True"]
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
"""


def documented(heading: str, folder: Path) -> str:
    """The commands under a heading, with the system's folders moved into ours."""
    page = (ROOT / "docs/class-server.md").read_text(encoding="utf-8")
    commands = page.split(f"# {heading}\n")[1].split("```")[1].strip()
    return re.sub(r"(?<=[\s=])/|^/", lambda _: f"{shlex.quote(str(folder))}/", commands)


@dataclass
class Hub:
    address: str
    password: str
    folder: Path
    pid: int

    def lessons(self, name: str) -> Path:
        return self.folder / "home" / name / "regression"

    def follow(self, commands: str) -> str:
        """Run commands as the instructor, in their copy of the course."""
        path = f"PATH={shlex.quote(str(self.folder))}/opt/regression/bin:$PATH"
        return run("bash", "-ec", f"{path}\n{commands}", cwd=self.folder / "course")

    def log_in(self, browser: Browser, name: str, link: str = "") -> Lab:
        page = browser.new_context().new_page()
        page.set_default_timeout(300_000)
        page.goto(link or self.address)
        page.fill("#username_input", name)
        page.fill("#password_input", self.password)
        page.click("#login_submit")
        page.wait_for_url(f"**/user/{name}/lab/**")
        return Lab(page, f"{self.address}/user/{name}", "", self.pid)

    def restart(self, lab: Lab) -> None:
        """Stop a learner's server from the control panel, and start it again."""
        lab.page.goto(f"{self.address}/hub/home")
        lab.page.click("#stop")
        lab.page.get_by_text("Start My Server").click()


@contextmanager
def jupyterhub(folder: Path) -> Iterator[Hub]:
    course = checkout(folder / "course")
    password, ports = secrets.token_hex(), [free_port() for _ in range(3)]
    homes = str(folder / "home/{username}")
    with (course / "hub/jupyterhub_config.py").open("a", encoding="utf-8") as config:
        config.write(STAND_INS.format(password=password, homes=homes, ports=ports))
    run("bash", "-ec", documented("Install", folder), cwd=course)
    start = re.sub("jupyterhub$", "exec jupyterhub", documented("Start the hub", folder))
    with (
        (folder / "hub.log").open("wb") as log,
        subprocess.Popen(["bash", "-ec", start], cwd=course, stdout=log, stderr=log) as server,
    ):
        try:
            wait_for_port(ports[0], server)
            wait_for_port(ports[1], server)
            while b"JupyterHub is now running" not in (folder / "hub.log").read_bytes():
                assert server.poll() is None, (folder / "hub.log").read_text()
                time.sleep(0.2)
            yield Hub(f"http://127.0.0.1:{ports[0]}", password, folder, server.pid)
        finally:
            server.terminate()
