"""Starting and stopping `watch`: the socket, the server's thread, the builder's, and the sessions'."""

import errno
import signal
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException

from pipeline.diagnostics import NOWHERE, Problem, problem
from pipeline.listener import Listener
from pipeline.options import Options
from pipeline.preview.api import Api
from pipeline.preview.builder import Builder
from pipeline.preview.events import Events, Teller
from pipeline.preview.files import Files
from pipeline.preview.guard import Guard
from pipeline.preview.replies import failure
from pipeline.preview.requests import Requests

HOST = "127.0.0.1"
_USUAL_PORTS = range(8765, 8785)
_PATIENCE = 5  # seconds of a first build, after which it is better watched in the page


def listen(port: int | None) -> socket.socket:
    """On this port, or on the first of the usual ones that is free."""
    for each in _USUAL_PORTS if port is None else (port,):
        try:
            return socket.create_server((HOST, each))
        except OSError as error:
            why = "is in use" if error.errno == errno.EADDRINUSE else "is not open to this user"
    raise problem(NOWHERE, f"port {each} {why}", "choose another with --port; 0 takes any that is free")


def watch(
    root: Path,
    names: Sequence[str],
    options: Options,
    console: Listener,
    listening: socket.socket,
    ready: Callable[[str], None],
    *,
    poll: bool,
    spend: bool,
) -> None:
    """Until Ctrl-C or SIGTERM. `ready` is given the address."""
    events = Events()
    builder = Builder(root, names, options, Teller(console, events), poll=poll, spend=spend)
    files = Files(builder)
    app = Starlette(
        routes=[*files.routes(), *Api(builder, files.prefix).routes(), *Requests(builder).routes()],
        exception_handlers=dict.fromkeys((HTTPException, Problem, OSError, Exception), failure),
    )
    server = uvicorn.Server(
        uvicorn.Config(Guard(app), log_level="critical", lifespan="off", ws="none", proxy_headers=False)
    )
    address = f"http://{HOST}:{listening.getsockname()[1]}/"

    def announce() -> None:
        builder.settled.wait(_PATIENCE)
        ready(address)

    # Also where Ctrl-C was ignored, as it is by a job that a script starts in the background.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    working = [_start(builder.work), _start(lambda: server.run([listening]))]
    _start(announce)
    with suppress(KeyboardInterrupt, SystemExit):
        builder.writer.work(builder.written, builder.wake)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    server.should_exit = True
    events.close()
    builder.close()
    for thread in working:
        thread.join(1)


def _start(work: Callable[[], None]) -> threading.Thread:
    """Nothing that these threads do is worse for being cut short: a build may be killed at any point."""
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread
