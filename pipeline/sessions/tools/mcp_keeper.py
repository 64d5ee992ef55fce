"""A script that runs an MCP server, and ends its whole process group when it or the build is gone.

The client library stops a server only if the build lives to ask, and leaves the children of one that exits.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress


def main(build: int, command: list[str]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: None)  # the server gets it too, and is given time
    try:
        server = subprocess.Popen(command)
    except OSError as error:
        sys.exit(f"{command[0]}: {error.strerror}")
    while os.getppid() == build and server.poll() is None:
        with suppress(subprocess.TimeoutExpired):
            server.wait(0.1)
    os.killpg(os.getpid(), signal.SIGKILL)  # the library makes this process the leader of a new group


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
