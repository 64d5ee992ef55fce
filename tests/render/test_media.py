"""Pictures, math and diagrams by way of the real command."""

import zipfile

import pytest
from PIL import Image

PAGE = """
    # Media

    ![Kiln](photo.png) and $\\sqrt{x}$.

    ![Broken](broken.png)

    $$\\nosuch$$

    ```mermaid
    graph LR
    a --> b
    c --> [
    ```
"""


@pytest.mark.parametrize("output", ["pdf", "docx", "pptx", "html"])
def test_what_cannot_be_drawn_is_reported_and_the_rest_is_built(project, output):
    project.write({"wiki/broken.png": b"not a picture"})
    exif = Image.Exif()
    exif[0x010F] = "SecretCam"
    Image.new("RGB", (40, 30), "red").save(project / "wiki/photo.png", "JPEG", exif=exif)
    path = project.bake(output, PAGE, warns=True)
    assert "the picture is left out" in project.stderr
    assert "wiki/page.md:7: cannot read this formula" in project.stderr
    assert "wiki/page.md:12: cannot draw this diagram" in project.stderr
    data = path.read_bytes()
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as package:
            data = b"".join(map(package.read, package.namelist()))
    assert b"SecretCam" not in data
    assert {"pdf": b"/DCTDecode", "docx": b"<m:rad>", "pptx": b"JFIF", "html": b"<msqrt>"}[output] in data
