"""A few CSS properties, as a page's own style sheets and `style` attributes set them on a screen."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

import cssselect2  # type: ignore[import-untyped]
import tinycss2  # type: ignore[import-untyped]

from pipeline.ingest.html.content import Xml

_Declarations = list[tuple[bool, str, str]]  # whether it is important, the property and its value


def computed(
    root: Xml, sheets: list[str], styled: list[Xml], names: Collection[str]
) -> Iterator[tuple[Xml, dict[str, str]]]:
    """The elements that a rule reaches, and those of `styled`, each with the values that win."""
    matcher = cssselect2.Matcher()
    for rule in (rule for sheet in sheets for rule in _rules(tinycss2.parse_stylesheet(sheet))):
        if declarations := _declarations(rule.content, names):
            with suppress(cssselect2.SelectorError):  # browsers pass over what they do not know, too
                for selector in cssselect2.compile_selector_list(rule.prelude):
                    if selector.pseudo_element is None:
                        matcher.add_selector(selector, declarations)
    found: dict[Xml, _Declarations] = {element: [] for element in styled}
    for wrapper in cssselect2.ElementWrapper.from_html_root(root).iter_subtree() if sheets else ():
        if matches := matcher.match(wrapper):
            # Sheets make things transparent so that a script can fade them in.
            found[wrapper.etree_element] = [d for match in matches for d in match[-1] if d[1] != "opacity"]
    for element, declarations in found.items():
        own = _declarations(element.get("style", ""), names) if "style" in element.attrib else []
        yield element, {name: value for _, name, value in sorted(declarations + own, key=lambda d: d[0])}


def _rules(rules: list[Any]) -> Iterator[Any]:
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.lower_at_keyword == "media" and rule.content:
            query = tinycss2.serialize(rule.prelude).strip().lower()
            if query in ("screen", "all") or ("min-width" in query and "max-width" not in query):
                yield from (r for r in tinycss2.parse_rule_list(rule.content) if r.type == "qualified-rule")


def _declarations(content: Any, names: Collection[str]) -> _Declarations:
    return [
        (each.important, each.lower_name, tinycss2.serialize(each.value).strip().lower())
        for each in tinycss2.parse_blocks_contents(content, skip_comments=True)
        if each.type == "declaration" and each.lower_name in names
    ]
