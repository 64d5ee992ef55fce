"""The README's pictures of the example: `python -m benchmarks.pictures [outputs] [watch]`.

Needs soffice, pdftoppm and chromium on the PATH.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw, ImageFilter, ImageFont
from playwright.sync_api import sync_playwright
from pypdfium2 import PdfDocument  # type: ignore[import-untyped]

ROOT = Path(__file__).resolve().parent.parent

_ENVIRONMENT = {**os.environ, "PYTHONPATH": str(ROOT)}
_QUIET = ("--no-first-run", "--disable-background-networking", "--disable-component-update")
_FONT = ROOT / "pipeline/render/fonts/text/SourceSans3-Bold.otf"
_WIDTH, _MARGIN, _GAP, _LABEL = 1760, 44, 26, 44
_BACKGROUND, _SHADOW, _INK = "#EDF1F5", "#B4BFCB", "#33414F"

Row = list[tuple[str, Image.Image]]  # each picture, under its label if it has one


def run(*command: str | Path, folder: Path) -> None:
    subprocess.run(command, cwd=folder, env=_ENVIRONMENT, check=True, stdout=subprocess.DEVNULL, timeout=300)


def copy_example(folder: Path) -> None:
    """So that the checkout's own outputs are left alone."""
    for name in ("wiki", "raw", "recipes", "lock", "skills"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "wikibake.yaml", folder)


def build(folder: Path) -> Path:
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
    view = ("--headless", "--hide-scrollbars", "--window-size=1280,900", "--screenshot=site.png")
    run(
        "chromium",
        *sandbox,
        *_QUIET,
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


def watched(folder: Path) -> Image.Image:
    """The live gallery, just after an edit to the page that it shows."""
    command = (sys.executable, "-m", "pipeline", "watch", "--port", "0")
    with (
        subprocess.Popen(command, cwd=folder, env=_ENVIRONMENT, stdout=subprocess.PIPE, text=True) as watch,
        ExitStack() as stack,
    ):
        stack.callback(watch.terminate)
        assert watch.stdout
        address = watch.stdout.readline().split()[-1]
        chromium = stack.enter_context(sync_playwright()).chromium
        browser = chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
        tab = browser.new_page(viewport={"width": 1440, "height": 860}, device_scale_factor=1)
        tab.goto(f"{address}#handbook/site")
        site = tab.frame_locator(".pane:not([inert]) iframe:not(.loading)")
        site.get_by_role("link", name="Season in numbers").last.click()
        site.get_by_role("heading", name="Season in numbers", level=1).wait_for()
        with (folder / "wiki/reports/Season in numbers.md").open("a", encoding="utf-8") as file:
            file.write("\nThe next report is due in a year.\n")
        site.get_by_text("The next report").wait_for()
        tab.get_by_text("Season in numbers.md changed").first.wait_for()
        tab.locator("#status:not(.busy)").wait_for()
        site.get_by_role("heading", name="Passengers").evaluate("heading => heading.scrollIntoView()")
        tab.locator("#message").fill("make the summer fares chat a deck")
        return Image.open(BytesIO(tab.screenshot())).convert("RGB")


PICTURES: dict[str, Callable[[Path], Image.Image]] = {
    "outputs": lambda folder: compose(rows(build(folder))),
    "watch": watched,
}


def main() -> None:
    for name in sys.argv[1:] or PICTURES:
        with TemporaryDirectory() as folder:
            copy_example(Path(folder))
            canvas = PICTURES[name](Path(folder))
        picture = ROOT / f"docs/images/{name}.png"
        # A palette makes the file a third of the size.
        small = canvas.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
        small.save(picture, optimize=True)
        print(f"{picture.relative_to(ROOT)}: {picture.stat().st_size // 1000} KB")


if __name__ == "__main__":
    main()
