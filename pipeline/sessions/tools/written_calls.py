"""Calls that a model writes into its text, as it does where its server has no parser for them."""

import re

import msgspec
from msgspec import Struct

from pipeline.sessions.providers.protocol import ToolCall

_TAGGED = re.compile(r"(?s)<tool_call>\s*(\{.*?)(?:</tool_call>|(?=<tool_call>)|\Z)")
# llama.cpp leaves the tags out where the vocabulary has them as special tokens.
_BARE = re.compile(r'(?m)^\s*(?=\{\s*"name"\s*:\s*"[\w.-]+"\s*,\s*"(?:arguments|parameters)")')


class _Written(Struct):
    name: str
    arguments: msgspec.Raw = msgspec.Raw()
    parameters: msgspec.Raw = msgspec.Raw()  # as Llama has it


def written_calls(text: str) -> tuple[ToolCall, ...]:
    if "<tool_call>" in text:
        words, calls = _TAGGED.sub("", text), _TAGGED.findall(text)
    else:
        words, *calls = _BARE.split(text)
    # With citations or code, it is a document that speaks of such calls.
    return () if "^[" in words or "`" in words else tuple(_call(it) for it in calls if it.strip())


def _call(text: str) -> ToolCall:
    try:
        written = msgspec.json.decode(text, type=_Written)
    except msgspec.DecodeError:
        name = re.search(r'"name"\s*:\s*"([^"]*)"', text)
        return ToolCall("", name[1] if name else "", text)
    return ToolCall("", written.name, bytes(written.arguments or written.parameters).decode())
