"""A real JupyterLab in a real Chromium, for the slow tests and the benchmarks."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Locator, Page, sync_playwright

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def chromium() -> str | None:
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for_port(port: int, server: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 90
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    raise RuntimeError(f"The server did not start: {server.args!r}")


@contextmanager
def new_page(width: int = 1280, height: int = 1000, density: int = 1) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=FLAGS)
        page = browser.new_page(
            viewport={"width": width, "height": height}, device_scale_factor=density
        )
        page.set_default_timeout(120_000)
        yield page
        browser.close()


@dataclass
class Lab:
    page: Page
    address: str
    token: str
    pid: int

    def open(self, name: str) -> None:
        self.page.goto(f"{self.address}/lab/tree/{name}?reset&token={self.token}")
        self.page.wait_for_function(
            """name => { const panel = window.jupyterapp?.shell.currentWidget;
                return panel?.context?.path === name
                    && panel.sessionContext.session?.kernel?.status === 'idle' }""",
            arg=name,
        )

    def command(self, name: str, **arguments: object) -> None:
        """Run one of JupyterLab's menu commands, and wait for it."""
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def wait_until_saved(self) -> None:
        """Leave it to autosave: JupyterLab takes a second save at the same time for a conflict."""
        self.page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")

    def run_all(self) -> None:
        self.begin_run_all()
        self.finish_run_all()

    def begin_run_all(self) -> None:
        self.page.evaluate(
            "() => { window.run = jupyterapp.commands.execute('notebook:run-all-cells') }"
        )

    def finish_run_all(self) -> None:
        self.page.evaluate("async () => { await window.run }")

    def cell(self, text: str) -> Locator:
        """Scroll to the first cell whose source holds some text."""
        index = self.page.evaluate(
            """async text => { const notebook = jupyterapp.shell.currentWidget.content;
                const index = notebook.widgets.findIndex(
                    cell => cell.model.sharedModel.getSource().includes(text));
                notebook.activeCellIndex = index;
                await notebook.scrollToItem(index, 'center');
                return index }""",
            text,
        )
        return self.page.locator(f'.jp-Cell[data-windowed-list-index="{index}"]')


@contextmanager
def jupyterlab(
    folder: Path, height: int = 1000, density: int = 1, **variables: str
) -> Iterator[Lab]:
    """Run ``regression-course start`` on loopback, with settings of its own."""
    port, token = free_port(), secrets.token_hex()
    command = [sys.executable, "-m", "course_tools", "start", str(folder), "--no-browser"]
    command += ["--ip", "127.0.0.1", "--port", str(port), "--allow-root"]
    command += ["--LabApp.expose_app_in_browser=True"]
    with tempfile.TemporaryDirectory() as home:
        settings = Path(home, "lab/user-settings/@jupyterlab/apputils-extension")
        settings.mkdir(parents=True)
        (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
        names = ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"]
        environment = {**os.environ, **dict.fromkeys(names, home), "JUPYTER_TOKEN": token}
        environment |= variables
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, env=environment, stdout=quiet, stderr=quiet) as server:
            try:
                wait_for_port(port, server)
                with new_page(height=height, density=density) as page:
                    yield Lab(page, f"http://127.0.0.1:{port}", token, server.pid)
            finally:
                server.terminate()
