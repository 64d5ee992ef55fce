"""A dated ZIP of the outputs, with their manifest."""

from datetime import datetime
from hashlib import sha256
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from pipeline.atomic import staging_path
from pipeline.diagnostics import Place, problem
from pipeline.publish import changes, manifest
from pipeline.publish.gallery import page

_PACKED_ALREADY = (".docx", ".pptx", ".xlsx", ".png", ".jpg", ".jpeg", ".gif", ".webp")
_ZIP_YEARS = (1980, 2107)


def write_archive(outputs: Path) -> Path | None:
    """None if the manifest lists nothing. A second archive on one day replaces the first."""
    if not (artifacts := manifest.read(outputs).artifacts):
        return None
    digests: dict[str, str | None] = {
        name: file.sha256 for each in artifacts for name, file in zip(each.paths(), each.files, strict=True)
    }
    digests |= {name: None for name in (manifest.NAME, page.NAME, changes.NAME) if (outputs / name).is_file()}
    now = datetime.fromisoformat(manifest.timestamp(None))
    stamp = (min(max(now.year, _ZIP_YEARS[0]), _ZIP_YEARS[1]), *now.timetuple()[1:6])
    path = outputs / f"outputs-{now.date()}.zip"
    staged = staging_path(outputs / "outputs.zip")  # the same every day, so a killed build's is reused
    staged.unlink(missing_ok=True)
    try:
        with ZipFile(staged, "x") as archive:
            for name in sorted(digests):
                entry = ZipInfo(name, stamp)
                entry.create_system, entry.external_attr = 3, 0o100644 << 16  # a plain Unix file
                method = ZIP_STORED if name.endswith(_PACKED_ALREADY) else ZIP_DEFLATED
                archive.writestr(entry, _listed(outputs, name, digests[name]), method)
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)
    return path


def _listed(outputs: Path, name: str, digest: str | None) -> bytes:
    """An archive whose manifest is wrong about its files would be found out too late."""
    file = outputs / name
    present = file.is_file() and file.resolve().is_relative_to(outputs.resolve())
    if present and digest in (None, sha256(data := file.read_bytes()).hexdigest()):
        return data
    message = f"{'differs from the manifest' if present else 'is missing'}, so no archive was written"
    hint = f"run `wikibake build {name.partition('/')[0]}`, or export it again"
    raise problem(Place(f"{outputs.name}/{name}"), message, hint)
