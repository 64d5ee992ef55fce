"""Random pages: awkward text in every kind of node, between words that must come out the other end."""

import json
import random
import re
from itertools import count

AWKWARD = [
    *"\x00\x01\x08\x0b\x0c\x1b\x7f\x85\xa0\xad\u200b\u200d\u2028\u2029\u202e\u2066\ufeff\ufffe\uffff\t",
    *(
        "שלום",
        "مرحبا",
        "中文",
        "สวัสดี",
        "e\u0301\u0323",
        "👩‍👩‍👧",
        "𝒳",
        "𠀀",
        "\U000e0041",
        "\U0010ffff",
        "ß" * 70,
    ),
    *("<script>alert(1)</script>", "</w:t>", "]]>", "<!--", "-->", "&amp;", "&#0;", "<?xml", '"', "'"),
    *('#panic("x")', "#[", "@label", "<label>", "//", "/*", "\\u{0}", "~", "= ", "$", "\\", "{{ x }}", "{0}"),
    *("=1+1", "_x000D_", "&P", "%s", "%%", "`", "```", "*", "_", "|", "[", "]", "[[", "^[", "==", ":", "1."),
]

# Each `T` is text that Markdown reads, `C` is text in code, and `Q` is a quoted string.
NODES = [
    *("T", "## T", "### T", "###### T", "> T", "> > T", "- T\n  - T", "3. T\n4. T", "- [x] T\n- [ ] T"),
    *("**T**", "*T*", "~~T~~", "==T==", "<u>T</u>", "<sub>T</sub>", "<sup>T</sup>", "<kbd>T</kbd>"),
    *("T\\\nT", "T ^blockN", "T^[T]", "T[^noteN]\n\n[^noteN]: T", "T^[wiki/other.md]", "T $x^2$ T"),
    *(
        "[T](https://example.org/?a=1&b=2)",
        "[T](other.md)",
        "[[Other|W]]",
        "T #tag",
        "T\n\n---",
        "![[Other]]",
    ),
    *("> [!tip] T\n> T", "> [!warning]- T\n> - T", "<details><summary>W</summary>\n\nT\n\n</details>"),
    *("| T | T |\n|---|--:|\n| T | T |", "Table: T\n\n| T |\n|---|\n| **T** |", "![T](dot.png)"),
    *("```` C ````.", "~~~~\nC\nC\n~~~~", "~~~~python\nC\n~~~~", "- T\n\n  ~~~~\n  C\n  ~~~~"),
    "```table\ndata: raw/cells.json\ntitle: Q\n```",
]


class Writer:
    """`words` are all that must be shown."""

    def __init__(self, seed):
        self._chance, self._numbers, self.words = random.Random(seed), count(), []

    def word(self):
        self.words.append("zq" + "".join("abcdeghkmn"[int(digit)] for digit in f"{next(self._numbers):03}"))
        return self.words[-1]

    def text(self, spell=str):
        noise = "".join(self._chance.choices(AWKWARD, k=self._chance.randint(1, 4)))
        return f"{self.word()} {spell(noise)} {self.word()}"

    def node(self, template):
        fill = {
            "T": lambda: self.text(
                lambda noise: re.sub(r"[!-/:-@\[-`{-~]", lambda it: f"&#{ord(it[0])};", noise)
            ),
            "C": lambda: self.text(lambda noise: re.sub("`+", "`", noise)),
            "Q": lambda: quoted(self.text()),
            "W": self.word,
        }
        template = template.replace("N", str(next(self._numbers)))
        return re.sub(r"\b[TCQW]\b", lambda found: fill[found[0]](), template)

    def files(self):
        """Every kind of node, in a random order, some of them inside others."""
        nodes = []
        for template in self._chance.sample(NODES, len(NODES)):
            indent = "" if "[^" in template else self._chance.choice(["", "", "", "> ", "  "])
            lines = "\n".join(indent + line for line in self.node(template).split("\n"))
            nodes.append(f"- {self.word()}\n\n{lines}" if indent == "  " else lines)
        cells = [{"name": self.text(), "note": self.text()} for _ in range(3)]
        page = f"---\ntitle: {quoted(self.text())}\n---\n" + "\n\n".join(nodes)
        return {
            "wiki/page.md": page.encode(),
            "wiki/other.md": f"# Other\n\n{self.node('T')}".encode(),
            "raw/cells.json": json.dumps(cells).encode(),
        }

    def tangle(self):
        """Marks of every extension in no order at all. Some hide text, so no words are promised."""
        marks = [*AWKWARD, *(part for node in NODES for part in re.split(r"\b[TCQW]\b", node)), *["\n\n"] * 9]
        return " ".join(self._chance.choices(marks, k=60)).replace(" \n", "\n").replace("\n ", "\n")


def quoted(text):
    """For YAML, which takes controls only as escapes."""
    return '"' + "".join(it if it.isalnum() or it == " " else f"\\U{ord(it):08x}" for it in text) + '"'
