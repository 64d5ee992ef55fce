"""A document's fixed words."""

import pytest

from pipeline.render.labels import is_rtl, labels


@pytest.mark.parametrize(
    ("lang", "contents"),
    [
        ("en-GB", "Contents"),
        ("zh", "目录"),
        ("zh_TW", "目錄"),
        ("zh-Hant", "目錄"),
        ("zh-Hans-HK", "目录"),
        ("PT-br", "Sumário"),
        ("tlh", "Contents"),
        ("", "Contents"),
    ],
)
def test_a_tag_finds_its_language(lang, contents):
    assert labels(lang).contents == contents


def test_direction_follows_the_script():
    assert all(map(is_rtl, ["ar", "he-IL", "fa", "az-Arab"]))
    assert not any(map(is_rtl, ["en", "arn", "ur-Latn", "hi"]))
