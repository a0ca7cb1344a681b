import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import cupcap
from tests.workbench.users import User

PATIENCE_MS = 60_000


@pytest.fixture
def user(tmp_path, monkeypatch):
    """Make a user of the workbench, in a scratch folder."""
    monkeypatch.chdir(tmp_path)
    return User


@contextmanager
def _served(*arguments, cwd=None, browser=None):
    for module in "starlette", "uvicorn":
        pytest.importorskip(module)
    command = [sys.executable, "-m", "cupcap", "workbench", *([] if browser else ["--no-browser"]), *arguments]
    environment = os.environ | {"PYTHONPATH": str(Path(cupcap.__file__).parent.parent), "BROWSER": browser or ""}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=cwd, env=environment, **pipes) as server:
        try:
            address = server.stdout.readline().strip()
            assert address, server.stderr.read()
            yield address
        finally:
            server.terminate()
        assert "Traceback" not in server.stderr.read()


@pytest.fixture(scope="session")
def served():
    """Run the command during a block, which gets the address that it prints."""
    return _served


@pytest.fixture(scope="session")
def address():
    with _served("--port", "0") as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("needs chromium")
    playwright.expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """A page with storage of its own. Its script may not fail, nor ask anything of another host."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(PATIENCE_MS)
    errors, asked = [], []
    context.on("weberror", lambda event: errors.append(event.error))
    context.on("request", lambda request: asked.append(request.url))
    yield context.new_page()
    context.close()
    assert not errors
    assert not [url for url in asked if not url.startswith(("http://127.0.0.1:", "blob:", "file:"))]
