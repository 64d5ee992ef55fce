"""The first process in the sandbox: it unpacks the workspace, runs and watches one command, and packs up.

It is run as a script, where wikibake cannot be imported. Its argument is the order, as JSON. It reads a tar
of the workspace, and writes a line of JSON followed by a tar of the workspace as the command left it.
"""

import ctypes
import json
import os
import resource
import selectors
import signal
import subprocess
import sys
import tarfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

_GLANCE = 0.02  # seconds between looks at what is running
_PR_SET_DUMPABLE = 4
# As process 1 of its own namespace it sees only the command's processes, and they cannot signal it.
_ALONE = os.getpid() == 1


def main(order: dict[str, Any]) -> None:
    if _ALONE:  # nor trace it, or write to its pipes through /proc
        ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)
    with tarfile.open(fileobj=sys.stdin.buffer, mode="r|") as archive:
        for member in archive:
            if content := archive.extractfile(member):
                with suppress(OSError):  # its folder's name has since gone to a source
                    Path(member.name).parent.mkdir(parents=True, exist_ok=True)
                    Path(member.name).write_bytes(content.read())
    child = subprocess.Popen(
        order["command"],
        env=order["environment"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        preexec_fn=lambda: _limit(order),
    )
    output, stopped = _watch(child, order)
    with suppress(OSError):
        os.kill(-1 if _ALONE else -child.pid, signal.SIGKILL)
    report = {"status": child.wait(), "output": output.decode(errors="replace"), "stopped": stopped}
    sys.stdout.buffer.write(json.dumps(report).encode() + b"\n")
    with tarfile.open(fileobj=sys.stdout.buffer, mode="w|", dereference=True) as archive:
        _pack(archive, Path(), set(order["inputs"]))


def _limit(order: dict[str, Any]) -> None:
    limits = {
        resource.RLIMIT_DATA: 2 * order["memory"],  # reserved, which is more than is ever touched
        resource.RLIMIT_FSIZE: order["disk"],
        resource.RLIMIT_CPU: int(order["seconds"] + 1) * (os.cpu_count() or 1),
        resource.RLIMIT_NPROC: 4096,  # it counts threads, and on some systems all of the user's
        resource.RLIMIT_NOFILE: 256,
        resource.RLIMIT_CORE: 0,
    }
    for kind, most in limits.items():
        with suppress(ValueError, OSError):  # the system's own limit is lower
            resource.setrlimit(kind, (most, most))


def _watch(child: subprocess.Popen[bytes], order: dict[str, Any]) -> tuple[bytes, str]:
    """What it printed, and the limit that it reached, if any."""
    assert child.stdout
    output, deadline = bytearray(), time.monotonic() + order["seconds"]
    pipes = selectors.DefaultSelector()
    pipes.register(child.stdout, selectors.EVENT_READ)
    while True:
        ended = child.poll() is not None
        if pipes.select(0 if ended else _GLANCE):
            if chunk := os.read(child.stdout.fileno(), 1 << 16):
                output += chunk
            else:
                pipes.unregister(child.stdout)
        elif ended:
            return bytes(output), ""
        processes, memory = _usage()
        used = {"output": len(output), "processes": processes, "memory": memory}
        over = [name for name, amount in used.items() if amount > order[name]]
        if over or time.monotonic() > deadline:
            return bytes(output[: order["output"]]), over[0] if over else "seconds"


def _usage() -> tuple[int, int]:
    """The system's limits are for each process, and root is exempt from the one on their number."""
    sizes = []
    for file in Path("/proc").glob("[0-9]*/statm") if _ALONE else ():
        with suppress(OSError, IndexError):
            sizes.append(int(file.read_text().split()[1]) * resource.getpagesize())
    return len(sizes) - 1, sum(sizes)


def _pack(archive: tarfile.TarFile, folder: Path, inputs: set[str]) -> None:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__pycache__" or str(path) in inputs:
            continue
        with suppress(PermissionError):
            if path.is_symlink() or not (path.is_dir() or path.is_file()):
                odd = tarfile.TarInfo(str(path))
                odd.type = tarfile.SYMTYPE
                archive.addfile(odd)
            elif path.is_dir():
                _pack(archive, path, inputs)
            else:
                archive.add(path)


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
