"""Counting tokens without a model's tokenizer: one guess on the high side, and one on the low."""

import re

BYTES_PER_TOKEN = 3  # English averages over four; a CJK character is three bytes and about one token

_AT_LEAST_ONE = re.compile(r"[A-Za-z]+|\d+|[\u3040-\u9fff]{1,3}|[^\x00-\x7f\s]+")


def most_tokens(text: str) -> int:
    return len(text.encode()) // BYTES_PER_TOKEN + 1


def fewest_tokens(text: str) -> int:
    return len(_AT_LEAST_ONE.findall(text))
