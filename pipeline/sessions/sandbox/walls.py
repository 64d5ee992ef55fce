"""The command line that confines a process: bubblewrap's, or on macOS sandbox-exec's."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

SUPERVISOR = Path(__file__).with_name("inside.py")
# Not the virtual environment's link to it: that may lie in the project, which the sandbox does not have.
PYTHON = Path(getattr(sys, "_base_executable", sys.executable)).resolve()

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
_SETTINGS = ("/etc/alternatives", "/etc/ld.so.cache", "/etc/fonts", "/var/cache/fontconfig")
_ISOLATION = "--unshare-all --unshare-user --disable-userns --cap-drop ALL --die-with-parent --new-session"


class Walls(Struct, frozen=True):
    """Its paths are as the confined process sees them."""

    command: list[str]
    supervisor: Path
    given: Path  # read-only: `inputs/`, `skills/`, `bin/` and the code
    temporary: Path
    packages: list[Path]


def packages() -> list[Path]:
    """The folders of installed packages, without the source trees that editable installs add."""
    folders = [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
    return [Path(entry).resolve() for entry in sys.path if entry in folders and Path(entry).is_dir()]


def _interpreter() -> list[Path]:
    """Not the whole prefix, which may be as wide as ~/.local."""
    stdlib = Path(sysconfig.get_path("stdlib"))
    libraries = (Path(sys.base_prefix) / name for name in ("lib", "lib64"))
    paths = (PYTHON, stdlib, *libraries)
    return list(dict.fromkeys(form for path in paths if path.exists() for form in (path.resolve(), path)))


def bubblewrap(scratch: Path, private: Iterable[Path], disk: int) -> Walls:
    """The workspace lies in memory, so it cannot outgrow its size, and nothing on disk is writable."""
    given, workspace = Path("/given"), Path("/workspace")
    command = ["bwrap", *_ISOLATION.split(), "--as-pid-1", "--clearenv", "--hostname", "sandbox"]
    command += ["--proc", "/proc", "--dev", "/dev"]
    for folder in ("/tmp", "/dev/shm", str(workspace)):
        command += ["--size", str(disk), "--tmpfs", folder]
    system = [path for path in map(Path, (*_SYSTEM, *_SETTINGS)) if path.exists()]
    for path in system:
        command += ["--symlink", str(path.readlink())] if path.is_symlink() else ["--ro-bind", str(path)]
        command.append(str(path))
    # A project may lie within a system folder, as /usr/src/app does, and hold the interpreter in its turn.
    masked = [path for path in sorted(private) if path.is_dir() and _within(path, system)]
    masked = [path for path in masked if not _within(path.parent, masked)]
    for path in masked:
        command += ["--tmpfs", str(path)]
    binds = {path: path for path in _interpreter() if _within(path, masked) or not _within(path, system)}
    installed = {Path(f"/packages/{number}"): path for number, path in enumerate(packages())}
    binds |= installed | {given: scratch / "given", Path("/inside.py"): SUPERVISOR}
    binds |= {workspace / path.name: path for path in (scratch / "given/inputs").iterdir()}
    for inner, outer in binds.items():
        command += ["--ro-bind", str(outer), str(inner)]
    for path in (*masked, Path("/dev"), Path("/")):
        command += ["--remount-ro", str(path)]
    command += ["--chdir", str(workspace), "--"]
    return Walls(command, Path("/inside.py"), given, Path("/tmp"), list(installed))


def seatbelt(scratch: Path, private: Iterable[Path], disk: int) -> Walls:
    """The profile allows only the paths that it names, so `private` needs no mention."""
    for path in (scratch / "given/inputs").iterdir():
        (scratch / "workspace" / path.name).symlink_to(path)
    framework = [Path(sys.base_prefix).resolve()] if sysconfig.get_config_var("PYTHONFRAMEWORK") else []
    readable = [*_interpreter(), *framework, *packages(), SUPERVISOR.resolve(), scratch]
    # Paths go in as parameters, so that no character in one can be taken for part of the profile.
    paths = {f"READ{number}": path for number, path in enumerate(readable)}
    profile = Path(__file__).with_name("macos.sb").read_text(encoding="utf-8")
    profile += "".join(f'(allow file-read* file-map-executable (subpath (param "{key}")))\n' for key in paths)
    paths |= {"WORKSPACE": scratch / "workspace", "TEMPORARY": scratch / "tmp"}
    command = ["/usr/bin/sandbox-exec", "-p", profile]
    command += [word for key, path in paths.items() for word in ("-D", f"{key}={os.fspath(path)}")]
    return Walls(command, SUPERVISOR.resolve(), scratch / "given", scratch / "tmp", packages())


def _within(path: Path, folders: Iterable[Path]) -> bool:
    return any(path.is_relative_to(folder) for folder in folders)
