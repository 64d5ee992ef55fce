"""What the manifest lists, which is all that the server may give out."""

from pathlib import Path

from pipeline.publish import manifest
from pipeline.publish.manifest import Artifact, File


class Listed:
    """Follows the file, since a build in another terminal may rewrite it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._known: tuple[object, tuple[Artifact, ...]] = (None, ())

    def artifacts(self) -> tuple[Artifact, ...]:
        try:
            stat = (self.folder / manifest.NAME).stat()
        except OSError:
            return ()
        stamp, known = (stat.st_ino, stat.st_size, stat.st_mtime_ns), self._known
        if stamp != known[0]:
            known = self._known = (stamp, manifest.read(self.folder).artifacts)
        return known[1]

    def read(self, artifacts: list[Artifact], name: str) -> tuple[File, bytes] | None:
        """Neither a forged manifest nor a symlink leads to a file outside the recipe's folder."""
        for artifact in artifacts:
            for file in artifact.files:
                if file.name == name:
                    data = self._bytes(f"{artifact.recipe}/{name}")
                    return None if data is None else (file, data)
        return None

    def _bytes(self, name: str) -> bytes | None:
        try:
            root = self.folder.resolve()
            path = root / name
            return path.read_bytes() if path.resolve() == path and path.is_relative_to(root) else None
        except (OSError, ValueError):
            return None
