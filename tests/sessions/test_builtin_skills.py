"""The built-in skills keep the format's rules, their examples build, and the example recipes run."""

import re
import shutil
import threading

import openpyxl
import pytest
import yaml
from pptx import Presentation

from tests.conftest import CHECKOUT
from tests.sessions.scripted import Say

SKILLS = CHECKOUT / "skills"
FORMATS = {
    "slides": "pptx",
    "spreadsheet": "xlsx",
    "web-page": "html",
    "conversation-notes": "md",
    "data-analysis": "pdf",
    "review": "md",
    "requirements": "docx",
}
SHARES = """select round(100 * sum(fares) filter (route = 'Harbour Line') / sum(fares), 1) as harbour_percent,
    round(100 * sum(cancelled) filter (route = 'Outer Line') / sum(cancelled), 1) as outer_percent,
    sum(fares) filter (month_number between 6 and 8) as summer,
    round(100 * summer / sum(fares), 1) as summer_percent,
    sum(cancelled) filter (route = 'Outer Line') as outer_lost,
    sum(cancelled) filter (route = 'Harbour Line') as harbour_lost from data"""


def text(path):
    return path.read_text(encoding="utf-8")


def example(name):
    return text(SKILLS / name / "references/example.md")


@pytest.fixture
def ferry(project, server, tmp_path):
    for folder in ("wiki", "raw", "recipes"):
        shutil.copytree(CHECKOUT / folder, project / folder)
    project.env |= {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
    return project.write({"wikibake.yaml": server.settings()})


@pytest.mark.parametrize("name", sorted({"report", *FORMATS, *(it.name for it in SKILLS.glob("[!.]*"))}))
def test_a_skill_keeps_the_rules_of_the_format(name):
    before, front, body = text(SKILLS / name / "SKILL.md").split("---\n", 2)
    fields = yaml.safe_load(front)
    assert not before and set(fields) == {"name", "description", "license"}
    assert fields["name"] == name and re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name) and len(name) <= 64
    assert len(fields["description"]) <= 1024 and "Use it" in fields["description"]
    assert len(body.split()) < 700
    files = {path.relative_to(SKILLS / name).as_posix() for path in (SKILLS / name).rglob("*.md")}
    assert set(re.findall(r"`(references/[^`]+)`", body)) == files - {"SKILL.md"}


@pytest.mark.parametrize("name", FORMATS)
def test_an_example_passes_the_checks_whole_and_builds(ferry, server, name):
    query = Say(calls=(("q", "query", {"data": "raw/passengers.csv", "query": SHARES}),))
    server.script = [query, example(name)] if name == "data-analysis" else [example(name)]
    recipe = f"sources: [wiki/**, raw/**]\nsessions: [{{id: a, skill: {name}}}]\noutputs: [{FORMATS[name]}]"
    ferry.write({"recipes/doc.yaml": recipe}).run("build", "doc", "--strict")
    assert len(server.calls) == 1 + (name == "data-analysis")
    assert text(ferry / "lock/doc/a.md") == example(name)
    headings = re.findall(r"(?m)^## (.*)", example(name))
    output = ferry / f"outputs/doc/doc.{FORMATS[name]}"
    if name == "slides":
        slides = list(Presentation(output).slides)[2:-1]  # between the agenda and the sources
        assert [slide.shapes.title.text for slide in slides] == headings
        assert all(slide.notes_slide.notes_text_frame.text for slide in slides)
    elif name == "spreadsheet":
        book = openpyxl.load_workbook(output)
        assert book.sheetnames[1:5] == headings
        _, _, due, budget, *_, source = book["Projects"][2]
        assert due.is_date and budget.value == 28000 and "Online booking" in source.value


def test_the_queries_to_adapt_all_run(ferry):
    queries = text(SKILLS / "data-analysis/references/queries.md")
    ferry.write({"queries.md": queries, "recipes/doc.yaml": "sources: [queries.md]\noutputs: [md]"})
    ferry.run("build", "doc", "--strict")
    built = text(ferry / "outputs/doc/doc.md")
    assert "| 80.0 | £9.50 |" in built and "| All others | £786,575 |" in built and "| -38.0 |" in built


def test_a_report_is_condensed_into_a_deck(ferry, server):
    report = "# The season\n\nWe carried 182,400 passengers, a fine year.^[wiki/reports/Season in numbers.md]"
    server.script = [report, example("slides")]
    ferry.run("build", "season-review", "--strict")
    first, second = server.take()
    assert "Lead with the finding" in first.system and "To condense a report" in second.system
    assert "a fine year" in second.user
    deck = Presentation(ferry / "outputs/season-review/season-review.pptx")
    headings = re.findall(r"(?m)^## (.*)", example("slides"))
    assert [slide.shapes.title.text for slide in deck.slides][2:-1] == headings
    printed = ferry.run("show", "outputs/season-review/season-review.docx").stdout
    assert "a fine year" in printed and headings[0] not in printed


def test_requirements_are_asked_for_reviewed_at_once_and_published_alone(ferry, server):
    questions = [
        {"question": "When do drivers pay?", "type": "single", "options": ["On booking", "At the quay"]},
        {"question": "Which routes?", "type": "multiple", "options": ["Harbour Line", "Outer Line"]},
        {"question": "What is the longest wait that you would accept?", "type": "text"},
    ]
    proposal = "| QR-2 | Proposed: confirm within 7.5 seconds [unverified]. | Should | A trial shows it. |\n"
    draft = example("requirements").replace("| QR-1", f"{proposal}| QR-1")
    reviewers = threading.Barrier(4, timeout=30)

    def script(call):
        if call.task.startswith("Interview"):
            if len(call.messages) == 1:
                return Say(calls=(("ask", "ask_user", {"questions": questions}),))
            return "wInterview: the owner would accept a wait of 17 minutes."
        if call.task.startswith("Review"):
            reviewers.wait()
            return f'{example("review")}\nwReview: QR-1 says "must work with no connection".'
        return f"{draft}\nThe owner would accept a wait of 17 minutes.\n\nw{call.task.split()[0]}."

    server.script = script
    assert "interview.answers.yaml" in ferry.run("build", "requirements", status=3).stderr
    answers = iter(("At the quay", "1, 2", "17 minutes"))
    file = ferry / "lock/requirements/interview.answers.yaml"
    file.write_text(re.sub(r"(?m)(?<=^    answer:).*", lambda _: f" {next(answers)}", text(file)), "utf-8")
    assert len(server.take()) == 1
    ferry.run("build", "requirements")
    calls = server.take()
    assert "At the quay" in str(calls[0].messages[-1])
    consolidation = next(call for call in calls if call.task.startswith("Consolidate"))
    assert consolidation.user.count("wReview") == 4 and "wConsolidate" in calls[-1].user
    built = text(ferry / "outputs/requirements/requirements.md")
    assert re.findall(r"\bw[A-Z]\w+", built) == ["wMake"]
    assert "The owner would accept a wait of 17 minutes." in built
    assert "7.5 seconds [unverified]" in built and built.count("unverified") == 1
    assert len(calls) == 8
    ferry.run("build", "requirements", "--locked")
    assert not server.calls
