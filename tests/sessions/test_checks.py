"""What a reply is held to, and what becomes of what fails."""

import json
import re
import zipfile
from contextlib import closing

import pytest
from pypdf import PdfReader

from pipeline.sessions.checks.judging import verdicts
from pipeline.sessions.checks.quotations import occurs, wording_of
from tests.sessions.scripted import Fail, Say, Scripted, use
from tests.sessions.studio import FILES, published, read, recipe

TRUE = "Stoneware is fired to 1,240 degrees.^[wiki/kiln.md]"
FALSE = "Porcelain is fired to 1,400 degrees.^[wiki/kiln.md]"
MORE = {
    "wiki/costs.md": "Clay cost **£18,400** in 2026. See https://clay.example/prices for more.\n",
    "raw/sales.csv": "ware,sold\nmug,310\nmug,425\nbowl,95\n",
}
EVERYTHING = "wiki/*.md, raw/*"


def chart(title="Sold", query="select ware, sum(sold) as sold from data group by 1"):
    return f"```chart\ndata: raw/sales.csv\nquery: {query}\ntitle: {title}\n```"


SOUND = f"""# The studio in 2026

## 1. Firing

There are three things to know:

1. We fire to about 1,200 degrees.^[wiki/kiln.md#Firing]
2. The kiln "was relined … March".^[wiki/kiln.md] See [[kiln#Firing]] and [costs](#3.1-costs).
3. Clay cost £18.4k,^[wiki/costs.md] by [this list](https://clay.example/prices). It isn't the potters' fault.

> The celadon glaze crawls when it is applied too thickly.^[wiki/glaze.md]
>
> — The glaze notes

### 3.1 Costs

| # | Item | Cost (£k) |
|---|---|---|
| 1 | Clay | 18.4^[wiki/costs.md] |

{chart("Mugs led with 735")}
"""

# Each has the word Zed, and what the model is to be told of it.
UNSOUND = {
    "Zed is hot.^[wiki/oven.md]": "cites wiki/oven.md",
    "Zed is hot.^[Smith, A History]": "cites Smith, A History",
    "Zed is hot.[^wiki/stove.md]": "cites wiki/stove.md",
    "Zed is hot (source: raw/oven.pdf).": "cites raw/oven.pdf",
    "- wiki/Zed.md": "cites wiki/Zed.md",
    "Zed is hot (Okafor et al.).": "cites Okafor",
    "Zed cost £18,400.^[wiki/kiln.md]": "£18,400 is not in wiki/kiln.md, though wiki/costs.md has it",
    "Zed took seventy-one days.": "seventy-one days is in nothing",
    "Zed烧到一千三百度。": "一千三百",
    "Zed hit 1,2**41** degrees.": "1,241",
    "Zed hit `1,242` degrees.": "1,242",
    "Zed hit 95<span></span>310.": "95310",
    "Zed hit 310%%\n\n%%95.": "31095",
    "Zed hit 95\u200b425.": "95425",
    "Zed hit &#55;&#55;&#55;.": "777",
    "Zed hit $1{,}243$ degrees.": "1,243",
    "## Zed at 1,244": "1,244",
    "- Zed at 1,245": "1,245",
    "<table><tr><td>Zed</td><td>1,246</td></tr></table>": "1,246",
    "> [!note] Zed at 1,247": "1,247",
    "```text\nZed 1,248\n```": "1,248",
    '```mermaid\npie\n"Zed" : 1249\n```': "1249",
    chart("Zed rose 88%"): "88%",
    chart("Zed", "select ware, 5150 as sold from data"): "5150",
    chart("Zed", "select price from data"): "does not run",
    "Zed said “it is cold. It is very cold” today.^[wiki/kiln.md]": "it is cold. It is very cold",
    "Zed said 'the kiln isn't lined'.": "the kiln isn't lined",
    "Zed说「窑已经坏了」。": "窑已经坏了",
    "Zed said «glaze crawls when it is applied».^[wiki/kiln.md]": "though wiki/glaze.md has it",
    "> Zed was relined.^[wiki/kiln.md]\n>\n> — Zed": 'quotation "Zed was relined."',
    "Zed is in [[Oven]].": 'link to "Oven"',
    "Zed is in [[kiln#Cooling]].": "kiln#Cooling",
    "[Zed](https://clay.example/price)": "https://clay.example/price is",
    "![Zed](https://clay.example/pixel.png?q=secret)": "pixel.png",
    "Zed has Syn**ergy**.": '"synergy"',
}


def test_a_sound_reply_is_locked_as_it_was_written(studio, server):
    server.script = [SOUND]
    studio.write(MORE | recipe("{id: summary, prompt: Sum up.}", sources=EVERYTHING)).run("build", "--strict")
    assert len(server.calls) == 1 and read(studio) == SOUND
    assert "left out" not in published(studio)


def test_each_failure_is_named_twice_and_then_left_out(studio, server):
    server.script = ["\n\n".join(f"{part}\n\n{TRUE}" for part in UNSOUND)]
    studio.write(
        MORE | recipe("{id: summary, prompt: Sum up.}", sources=EVERYTHING, more="forbid: [synergy]")
    )
    assert f"left out {len(UNSOUND)} sentences" in studio.run("build").stderr
    _, second, third = server.take()
    for call in (second, third):
        assert [
            told
            for told in UNSOUND.values()
            if told not in json.dumps(call.messages[-1], ensure_ascii=False).replace('\\"', '"')
        ] == []
    assert read(studio) == "\n\n".join([TRUE] * len(UNSOUND)) + "\n"
    assert "Zed" not in read(studio, "lock/review/summary.json")
    assert "left out" in studio.run("build", "--strict", status=1).stderr and not server.calls


def test_what_is_left_is_sound_markdown(studio, server):
    server.script = [
        f"# Report\n\n{FALSE} **Hot.** It is.[^a] Yes.[^b]\n\n## Gone\n\n- {FALSE}\n\n## Wares\n\n"
        "Table: All 77 wares\n\n"
        "| Ware | Degrees |\n|---|---|\n| Stoneware | 1,240 |\n| Porcelain | 1,400 |\n\n"
        "[^a]: At 1,500.\n[^b]: At 1,240.\n"
    ]
    assert "left out 5 sentences" in studio.run("build").stderr
    assert read(studio) == (
        "# Report\n\n**Hot.** It is. Yes.[^1]\n\n## Wares\n\n"
        "| Ware | Degrees |\n| --- | --- |\n| Stoneware | 1,240 |\n\n[^1]: At 1,240.\n"
    )


def test_a_mended_reply_passes_and_a_hand_edit_is_not_checked(studio, server):
    server.script = [FALSE, TRUE]
    studio.run("build", "--strict")
    assert len(server.take()) == 2 and read(studio) == f"{TRUE}\n"
    server.script = [FALSE]
    studio.run("build", "--refresh")
    assert "1 sentence was left out" in published(studio)
    studio.write({"lock/review/summary.md": FALSE}).run("build", "--strict")
    assert "1,400" in published(studio) and "left out" not in published(studio)


def test_figures_may_come_from_the_prompt_or_a_query_but_not_from_its_own_text(studio, server):
    def asks(sql):
        return Say(calls=((sql[-4:], "query", {"data": "raw/sales.csv", "query": sql}),))

    sound = "We sold 830.^[raw/sales.csv] The target is 900."
    server.script = [asks("select sum(sold) from data"), asks("select 4242 as n"), f"{sound} We made 4,242."]
    studio.write(MORE | recipe("{id: summary, prompt: Compare with 900.}", sources=EVERYTHING)).run("build")
    assert read(studio) == f"{sound}\n"


def words_in(path):
    if path.suffix == ".pdf":
        return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as package:
            return "".join(
                package.read(name).decode() for name in package.namelist() if name.endswith(".xml")
            )
    return path.read_text(encoding="utf-8")


def test_every_format_says_what_was_left_out_and_shows_what_is_marked(studio, server):
    table = "| Ware | Degrees |\n|---|---|\n| Stoneware | 1,240 |"
    server.script = lambda call: f"{TRUE} {FALSE}\n\n{table}"
    sessions = "[{id: a, prompt: A.}, {id: b, prompt: B.}, {id: c, prompt: C., unverified: mark}]"
    text = f"sources: [wiki/*.md]\noutputs: [md, html, pdf, docx, pptx, xlsx, site]\nsessions: {sessions}\n"
    assert (
        "marked 1 sentence as unverified" in studio.write({"recipes/review.yaml": text}).run("build").stderr
    )
    for suffix in ("md", "html", "pdf", "docx", "pptx", "xlsx"):
        words = words_in(studio / f"outputs/review/review.{suffix}")
        assert "2 sentences were left out" in words and re.search(
            r"1,400 degrees\. \\?\[unverified", words
        ), suffix
    site = "".join(map(words_in, (studio / "outputs/review/site").rglob("*.html")))
    assert "1 sentence was left out" in site and "[unverified]</mark>" in site

    server.take()
    studio.write({"recipes/review.yaml": f"{text}lang: zh\n"}).run("build", "--format", "md")
    assert "有 2 句" in published(studio) and "未经核实" in published(studio) and not server.calls


def test_a_marked_figure_bears_nothing_out_for_a_later_session(studio, server):
    server.script = [f"{TRUE} The next will reach 1,400 degrees."]
    studio.write(recipe("{id: a, prompt: A., unverified: mark}", "{id: summary, needs: a, prompt: B.}"))
    studio.run("build")
    assert "1,400" in read(studio, "lock/review/a.md") and read(studio) == f"{TRUE}\n"


@pytest.fixture
def judge(studio, server):
    with closing(Scripted()) as other:
        models = {"office": server.model(), "bench": other.model()}
        settings = json.dumps({"model": "office", "models": models})
        studio.write(
            {**FILES, "wikibake.yaml": settings, **recipe("{id: summary, prompt: Go., judge: bench}")}
        )
        server.script = [f"{TRUE} The glaze never crawls.^[wiki/glaze.md] That is all."]
        yield other


def test_a_judge_hears_all_claims_at_once_and_each_only_once(studio, server, judge):
    def script(call):
        claims = re.findall(r'<claim number="(\d+)".*?>(.*)</claim>', call.user)
        return "\n".join(
            f"**{n}.** {'Not supported: it does' if 'never' in it else 'Supported'}" for n, it in claims
        )

    judge.script = script
    assert "1 did not satisfy the judge" in studio.run("build").stderr
    (call,) = judge.calls
    assert "applied too thickly" in call.user and "That is all" not in call.user
    assert "it does" in json.dumps(server.calls[1].messages[-1])
    assert read(studio) == f"{TRUE} That is all.\n"


def test_a_judge_that_fails_or_rambles_passes_nothing(studio, judge):
    judge.script = [Fail(400)]
    assert "its judge" in studio.run("build", status=1).stderr
    assert not (studio / "lock/review/summary.md").exists()
    judge.script = ["What a lovely kiln."]
    assert "2 got no verdict" in studio.run("build").stderr
    assert read(studio) == "That is all.\n"


@pytest.mark.parametrize(
    "reply",
    [
        "1: supported\n2: unsupported, wrong kiln\n3: hard to say",
        "| Claim 1 | Yes |\n| Claim 2 | Not fully supported |",
        '```json\n[{"id": 1, "reason": "no doubt", "supported": true}, {"id": 2, "supported": false}]\n```',
        '{"1": "SUPPORTED", "2": "REFUTED"}',
    ],
)
def test_verdicts_are_read_leniently(reply):
    assert {number: said is None for number, said in verdicts(reply, 3).items()} == {1: True, 2: False}


def test_a_small_models_figures_go_back_too(studio, server):
    server.script = ["Stoneware is fired to 1,420 degrees.", "Stoneware is fired to about 1,200 degrees."]
    studio.write({"wikibake.yaml": server.settings(small=True)}).run("build", "--strict")
    assert read(studio) == "Stoneware is fired to about 1,200 degrees.^[wiki/kiln.md#Firing]\n"


def test_a_year_may_date_a_source_that_has_none_and_a_model_may_mark_its_own_proposal(studio, server):
    dated = "We sold 95 bowls in 2026.^[raw/sales.csv]"
    server.script = [f"{dated} Aim for 120 [unverified]."]
    studio.write(MORE | recipe("{id: summary, prompt: Go., unverified: mark}", sources=EVERYTHING)).run(
        "build"
    )
    assert len(server.calls) == 1 and read(studio) == f"{dated} ==Aim for 120 [unverified].==\n"


def test_a_gap_in_a_quotation_cannot_hide_a_denial():
    said = wording_of("We will not raise prices this year, and we don't plan cuts. 我们不会涨价。")
    assert occurs("We will not … this year", said)
    assert not any(occurs(it, said) for it in ("We will … raise", "We will [now] raise", "我们…会涨价"))


def test_arithmetic_on_invented_numbers_bears_nothing_out(studio, server):
    sums = ("select 7000 + 77", "select round(18400 / 1240, 1)")
    text = "Each degree cost £14.8.[^wiki/costs.md]\n\nZed cost 7,077.^[wiki/costs.md]"
    server.script = [*(use("query", data="raw/sales.csv", query=it) for it in sums), text]
    studio.write(MORE | recipe("{id: summary, prompt: Sum up.}", sources=EVERYTHING)).run("build")
    assert read(studio) == "Each degree cost £14.8.^[wiki/costs.md]\n"


def test_a_mark_fails_a_strict_build_only_if_it_is_published(studio, server):
    server.script = lambda call: FALSE if call.task == "Propose." else TRUE
    sessions = "[{id: draft, prompt: Propose., unverified: mark}, {id: last, needs: [draft], prompt: End.}]"
    for output, status in (("{format: md, from: [last]}", 0), ("md", 1)):
        text = f"sources: [wiki/*.md]\nsessions: {sessions}\noutputs: [{output}]\n"
        result = studio.write({"recipes/review.yaml": text}).run("build", "--strict", status=status)
        assert "marked 1 sentence" in result.stderr


@pytest.mark.parametrize("repair", ["Sorry, I cannot find that figure.", "The last sentence is now gone."])
def test_an_excuse_or_a_fragment_does_not_replace_what_was_sound(studio, server, repair):
    sound = [
        f"The {ware} is fired.^[wiki/kiln.md]"
        for ware in ["mug", "cup", "bowl", "jug", "vase", "pot", "dish"]
    ]
    sound = sound[:1] if repair.startswith("Sorry") else sound
    server.script = [" ".join([*sound, FALSE]), repair]
    assert "left out 1 sentence" in studio.run("build").stderr
    assert read(studio) == " ".join(sound) + "\n"
