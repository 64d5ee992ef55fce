"""Code is coloured, and never changed."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pygments.lexers import get_lexer_by_name

from pipeline.document.theme import PANEL, luminance
from pipeline.render.highlight import COLOURS, DARK_COLOURS, tokens
from pipeline.render.highlight.scanner import Scanner

RUST = (
    "fn main() {\n    /* a /* nested */\n    note */\n"
    '    let s = r#"a "b""#; // 注\n\n\tprint!("{}\\n", 1.5);\n}'
)


def text_of(lines):
    return "\n".join("".join(words for _, words in line) for line in lines)


def test_tokens_are_few_and_of_known_kinds():
    assert tokens('if x:\n    return f(1, "a")  # why', "python") == [
        [("keyword", "if "), ("", "x:")],
        [
            ("keyword", "    return "),
            ("", "f("),
            ("number", "1"),
            ("", ", "),
            ("string", '"a"'),
            ("", ")  "),
            ("comment", "# why"),
        ],
    ]


@pytest.mark.parametrize("language", ["Rust", "rs", "rust,ignore", "rust title=a", "{.rust"])
def test_a_language_is_known_however_it_is_written(language):
    assert tokens(RUST, language) == tokens(RUST, "rust") != tokens(RUST, "")


@pytest.mark.parametrize("language", ["", "text", "no-such-language"])
def test_other_languages_are_plain(language):
    assert tokens("a\n\nb", language) == [[("", "a")], [], [("", "b")]]


@given(
    st.text(st.sampled_from("ab1 \t\r\n\n\"'`#/*<>{}$\\:-=é字\ufeff\u2028"), max_size=60),
    st.sampled_from(["rust", "python", "console", "html", "yaml", "c", "json", "md", "diff", "pycon", "sql"]),
)
def test_text_is_never_altered(text, language):
    lines = tokens(text, language)
    assert text_of(lines) == text and len(lines) == text.count("\n") + 1
    assert all(words and kind in ("", *COLOURS) for line in lines for kind, words in line)


def test_an_overlong_line_is_plain_and_the_rest_coloured():
    long = '"a' * 100_000
    first, middle, last = tokens(f"let a;\n{long}\nlet b;", "js")
    assert middle == [("", long)] and first[0][0] == last[0][0] == "keyword"


def test_long_code_is_coloured_like_short():
    assert tokens(f"{RUST}\n\n" * 600 + RUST, "rust")[-7:] == tokens(RUST, "rust")


def assert_scans_as_pygments(language, texts):
    lexer = get_lexer_by_name(language)
    scanner = Scanner(lexer, str)
    for text in texts:
        expected = [(str(token), words) for _, token, words in lexer.get_tokens_unprocessed(text)]
        ours = [(kind or "Token.Error", words) for kind, words in scanner.scan(text)]
        assert [it for it in ours if it[1].strip()] == [it for it in expected if it[1].strip()]


@pytest.mark.parametrize(
    "language", ["rust", "python", "js", "ts", "bash", "toml", "go", "java", "css", "html", "sql"]
)
def test_the_scanner_agrees_with_pygments(language):
    assert_scans_as_pygments(language, [RUST + "\n", Path(__file__).read_text(encoding="utf-8")])


@pytest.mark.needs("corpus")
def test_the_scanner_agrees_with_pygments_on_real_code(corpus):
    pages = "\n".join(
        page.read_text(encoding="utf-8") for page in sorted(corpus.glob("vaults/rust*/**/*.md"))
    )
    blocks = re.findall(r"^```rust\n(.*?)^```", pages, re.S | re.M)
    assert len(blocks) > 1000
    assert_scans_as_pygments("rust", blocks)


def test_both_palettes_are_readable():
    assert COLOURS.keys() == DARK_COLOURS.keys()
    for kind in COLOURS:
        assert (luminance(PANEL) + 0.05) / (luminance(COLOURS[kind]) + 0.05) >= 4.5
        assert (luminance(DARK_COLOURS[kind]) + 0.05) / (luminance("222831") + 0.05) >= 4.5
