"""Calls that a model writes into its text, as it does where its server has no parser for them."""

import re

import msgspec
from msgspec import Struct

from pipeline.sessions.providers.protocol import ToolCall

_CALL = re.compile(r"(?s)<tool_call>\s*(\{.*?)(?:</tool_call>|(?=<tool_call>)|\Z)")


class _Written(Struct):
    name: str
    arguments: msgspec.Raw = msgspec.Raw(b"{}")


def written_calls(text: str) -> tuple[ToolCall, ...]:
    """None in a text that has citations or code: that is a document which speaks of such calls."""
    if "^[" in (outside := _CALL.sub("", text)) or "`" in outside:
        return ()
    return tuple(map(_call, _CALL.findall(text)))


def _call(text: str) -> ToolCall:
    try:
        written = msgspec.json.decode(text, type=_Written)
    except msgspec.DecodeError:
        name = re.search(r'"name"\s*:\s*"([^"]*)"', text)
        return ToolCall("", name[1] if name else "", text)
    return ToolCall("", written.name, bytes(written.arguments).decode())
