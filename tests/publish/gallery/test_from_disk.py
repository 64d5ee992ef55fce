"""outputs/index.html in Chromium, with no server of ours."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, browser, overflow, served, visit  # noqa: F401

pytestmark = pytest.mark.needs("chromium")

TITLE = "Kiln </script><img src=x onerror=alert(1)> {{script}}"
KILN = "# Firing\n\nIt is **hot**. See [[Glase]].\n\n| Cone | Heat |\n|---|--:|\n| six | 1222 |"
RECIPE = f"title: '{TITLE}'\nsources: [wiki/**]\noutputs: [html, site, pdf, docx, md]"


@pytest.fixture(scope="module")
def outputs(new_project, tmp_path_factory):
    """Moved out of the project, as a CI artifact is."""
    project = new_project().write(
        {
            "wiki/kiln.md": KILN,
            "recipes/all #1 山.yaml": RECIPE,
            "recipes/broken.yaml": "sources: [wiki/**]\noutputs: [html]",
        }
    )
    project.run("build")
    project.write({"recipes/broken.yaml": "sources: [wiki/**]\nouputs: [html]"}).run("build", status=2)
    return shutil.move(project / "outputs", tmp_path_factory.mktemp("artifact") / "outputs")


def test_every_artifact_has_a_tab_that_the_keyboard_reaches(visit, outputs):  # noqa: F811
    page = visit(outputs / "index.html")
    expect(page.locator("#heading h1")).to_have_text(TITLE)
    expect(page.get_by_role("tab")).to_have_text(["HTML", "Site", "PDF", "Word", "Markdown"])
    expect(page.locator("iframe")).to_have_attribute("sandbox", "allow-scripts")
    expect(page.frame_locator("iframe").locator("main")).to_contain_text("It is hot.")
    expect(page.locator("#facts")).to_contain_text('no page named "Glase"')
    expect(page.locator("#facts")).to_contain_text("not built before")

    pane = page.locator(".pane:not([inert])")
    page.get_by_role("tab", name="HTML").press("ArrowRight")
    with page.context.expect_page() as opened:
        pane.get_by_role("link", name="Open the site").press("Enter")
    expect(opened.value.locator("body")).to_contain_text("Firing")

    page.get_by_role("tab", name="Site").press("ArrowRight")
    assert ".pdf#" in pane.locator("iframe").get_attribute("src")
    page.keyboard.press("ArrowRight")
    expect(pane.locator("dt")).to_have_text(["Format", "Size", "Built", "Skill", "Source"])
    with page.expect_download() as download:
        pane.get_by_role("link").press("Enter")
    assert download.value.path().read_bytes() == (outputs / "all #1 山/all #1 山.docx").read_bytes()

    page.get_by_role("tab", name="Word").press("End")
    page.reload()
    expect(pane.locator("strong")).to_have_text("hot")
    expect(pane.locator("td.right")).to_have_text("1222")


def test_an_error_lies_over_the_last_good_build_on_a_phone(visit, outputs):  # noqa: F811
    page = visit(outputs / "index.html", viewport=PHONE, color_scheme="dark")
    assert overflow(page) == 0
    page.get_by_role("link", name="broken Failed").click()
    expect(page.locator("#alerts")).to_contain_text("recipes/broken.yaml:2")
    expect(page.locator("#alerts")).to_contain_text('did you mean "outputs"?')
    expect(page.frame_locator(".pane:not([inert]) iframe").locator("main")).to_contain_text("It is hot.")
    assert overflow(page) == 0


def test_from_any_web_server_the_site_is_shown_too(visit, outputs):  # noqa: F811
    with served(outputs.parent) as address:
        page = visit(f"{address}/outputs/")
        page.get_by_role("tab", name="Site").click()
        expect(page.frame_locator(".pane:not([inert]) iframe").get_by_role("searchbox")).to_be_visible()
