"""build --archive."""

import json
from zipfile import ZipFile

FILES = {"wiki/a.md": "Alpha", "recipes/r.yaml": "sources: [wiki]\noutputs: [md, html]"}
EPOCH = {"SOURCE_DATE_EPOCH": "1700000000"}
NAME = "outputs/outputs-2023-11-14.zip"


def test_it_holds_what_the_manifest_lists_and_is_reproducible(project, new_project):
    project.write({**FILES, "outputs/outputs-2020-01-01.zip": "Earlier", "outputs/r/stray.txt": "Mine"})
    assert f"archived {NAME}\n" in project.run("build", "--archive", env=EPOCH).stdout
    with ZipFile(project / NAME) as archive:
        assert archive.namelist() == ["changes.md", "index.html", "manifest.json", "r/r.html", "r/r.md"]
        assert all(archive.read(it) == (project / "outputs" / it).read_bytes() for it in archive.namelist())
    first = (project / NAME).read_bytes()
    for again in (project, new_project().write(FILES)):
        done = again.run("build", "--archive", "--json", env=EPOCH | {"TZ": "Asia/Tokyo"})
        assert json.loads(done.stdout)["archive"] == NAME
        assert (again / NAME).read_bytes() == first


def test_a_good_archive_is_not_replaced_by_a_doubtful_one(project):
    project.write({**FILES, "recipes/s.yaml": "sources: [wiki]\noutputs: [md]"})
    project.run("build", "--archive", "--dry-run", env=EPOCH)
    assert not (project / NAME).exists()
    project.run("build", "--archive", env={"SOURCE_DATE_EPOCH": "0"})
    project.run("build", "--archive", env=EPOCH)
    good = (project / NAME).read_bytes()
    done = project.write({"outputs/s/s.md": "Edited"}).run("build", "r", "--archive", env=EPOCH, status=1)
    assert "outputs/s/s.md: differs from the manifest" in done.stderr
    done = project.write({"recipes/s.yaml": "sources: ["}).run("build", "--archive", env=EPOCH, status=2)
    assert "No archive was written" in done.stderr
    assert (project / NAME).read_bytes() == good
    assert not list((project / "outputs").glob(".*"))
