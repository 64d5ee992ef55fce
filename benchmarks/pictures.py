"""The README's picture of the example's outputs: `python -m benchmarks.pictures`.

Needs soffice, pdftoppm and chromium on the PATH.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw, ImageFilter, ImageFont
from pypdfium2 import PdfDocument  # type: ignore[import-untyped]

ROOT = Path(__file__).resolve().parent.parent
PICTURE = ROOT / "docs/images/outputs.png"

_FONT = ROOT / "pipeline/render/fonts/text/SourceSans3-Bold.otf"
_WIDTH, _MARGIN, _GAP, _LABEL = 1760, 44, 26, 44
_BACKGROUND, _SHADOW, _INK = "#EDF1F5", "#B4BFCB", "#33414F"

Row = list[tuple[str, Image.Image]]  # each picture, under its label if it has one


def run(*command: str | Path, folder: Path) -> None:
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL, timeout=300)


def build(folder: Path) -> Path:
    """In a copy, so that the checkout's own outputs are left alone."""
    for name in ("wiki", "raw", "recipes"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "wikibake.yaml", folder)
    run(sys.executable, "-m", "pipeline", "build", "handbook", folder=folder)
    return folder / "outputs/handbook"


def printed(file: Path) -> Path:
    folder = file.with_name(file.suffix[1:])
    profile = f"-env:UserInstallation={file.with_name('profile').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", folder, file, folder=file.parent)
    return folder / f"{file.stem}.pdf"


def page(pdf: Path, *words: str) -> Image.Image:
    """The first page that holds all the words."""
    texts = [each.get_textpage().get_text_range() for each in PdfDocument(pdf)]
    number = str(next(at for at, text in enumerate(texts, 1) if all(word in text for word in words)))
    options = ("-png", "-singlefile", "-r", "160", "-f", number, "-l", number)
    run("pdftoppm", *options, pdf, "page", folder=pdf.parent)
    return Image.open(pdf.with_name("page.png")).convert("RGB")


def screenshot(html: Path, folder: Path) -> Image.Image:
    # Chromium refuses to start its sandbox as root, as in a container.
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    quiet = ("--no-first-run", "--disable-background-networking", "--disable-component-update")
    view = ("--headless", "--hide-scrollbars", "--window-size=1280,900", "--screenshot=site.png")
    run(
        "chromium",
        *sandbox,
        *quiet,
        *view,
        f"--user-data-dir={folder / 'browser'}",
        html.as_uri(),
        folder=folder,
    )
    return Image.open(folder / "site.png").convert("RGB").crop((0, 0, 1280, 760))


def rows(outputs: Path) -> list[Row]:
    pdf = outputs / "handbook.pdf"
    word, deck, book = (printed(outputs / f"handbook.{kind}") for kind in ("docx", "pptx", "xlsx"))
    sheet = page(book, "Feb", "Harbour Line")
    return [
        [
            ("PDF", page(pdf, "A handbook")),
            ("", page(pdf, "Where to look", "Figure 1")),
            ("", page(pdf, "Limits by boat", "Read the gauge")),
            ("Word", page(word, "Figure 3")),
        ],
        [
            ("PowerPoint", page(deck, "A handbook")),
            ("", page(deck, "Passengers by month")),
            ("", page(deck, "The year by route")),
        ],
        [
            ("Excel", sheet.crop((0, 0, sheet.width, round(sheet.height * 0.72)))),
            ("Site", screenshot(outputs / "site/index.html", outputs)),
        ],
    ]


def compose(pictures: list[Row]) -> Image.Image:
    """Each row is scaled to fill the width."""
    placed, top = [], _MARGIN // 2
    for row in pictures:
        room = _WIDTH - 2 * _MARGIN - _GAP * (len(row) - 1)
        height = round(room / sum(image.width / image.height for _, image in row))
        left, top = _MARGIN, top + _LABEL
        for label, image in row:
            width = round(height * image.width / image.height)
            placed.append((label, image.resize((width, height), Image.Resampling.LANCZOS), left, top))
            left += width + _GAP
        top += height + _GAP // 2
    canvas = Image.new("RGB", (_WIDTH, top + _MARGIN - _GAP // 2), _BACKGROUND)
    for _, image, left, top in placed:
        canvas.paste(_SHADOW, (left, top + 3, left + image.width, top + image.height + 3))
    canvas = canvas.filter(ImageFilter.GaussianBlur(5))
    font = ImageFont.truetype(_FONT, 25)
    for label, image, left, top in placed:
        canvas.paste(image, (left, top))
        ImageDraw.Draw(canvas).text((left, top - 12), label, _INK, font, anchor="ls")
    return canvas


def main() -> None:
    with TemporaryDirectory() as folder:
        canvas = compose(rows(build(Path(folder))))
    PICTURE.parent.mkdir(exist_ok=True)
    # A palette makes the file a third of the size.
    canvas.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE).save(
        PICTURE, optimize=True
    )
    print(f"{PICTURE.relative_to(ROOT)}: {PICTURE.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
