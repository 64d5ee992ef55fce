"""Chromium for tests. Import the fixtures, and mark the tests `needs("chromium")`:

from tests.browser import browser, visit  # noqa: F401
"""

import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest

PHONE = {"width": 360, "height": 740}
DESK = {"width": 1280, "height": 900}
_FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        running = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_FLAGS)
        yield running
        running.close()


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser):
    """`visit(path_or_address, **context_options)` gives a Playwright page.

    The test fails on any dialog, script error, breach of the page's policy or missing file, and on any
    request beyond this machine, which is stopped.
    """
    contexts, faults = [], []

    def stop(route):
        faults.append(f"asked for {route.request.url}")
        route.abort()

    def visit(where, **options):
        contexts.append(context := browser.new_context(**{"viewport": DESK} | options))
        context.set_default_timeout(20_000)
        context.route(_is_elsewhere, stop)
        page = context.new_page()
        page.on("dialog", lambda dialog: (faults.append(f"dialog: {dialog.message}"), dialog.dismiss()))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.goto(where.as_uri() if isinstance(where, Path) else where)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults, faults


def _is_elsewhere(url):
    """The PDF viewer is a page of Chromium's own."""
    parts = urlsplit(url)
    return not parts.scheme.startswith("chrome") and parts.hostname not in (None, "127.0.0.1")


def overflow(page):
    """How many pixels the whole page can be scrolled sideways."""
    return page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    """Serve a folder on a loopback port, and give its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
