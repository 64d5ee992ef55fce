"""Anthropic's Messages API."""

from itertools import groupby
from typing import Any, assert_never

import anthropic
import msgspec

from pipeline.recipe.session_schema import Model
from pipeline.sessions.providers.http import Connection
from pipeline.sessions.providers.protocol import (
    Fault,
    Json,
    Message,
    Prompt,
    Reply,
    Request,
    Stop,
    ToolCall,
    ToolResult,
    Usage,
    broken_off,
)

_CACHED: Json = {"cache_control": {"type": "ephemeral"}}
# Any other is "cut off", and is continued: `max_tokens`, `pause_turn`, `model_context_window_exceeded`.
_STOPS: dict[str, Stop] = {
    "end_turn": "done",
    "stop_sequence": "done",
    "tool_use": "done",
    "refusal": "refused",
}


class AnthropicMessages:
    def __init__(self, model: Model) -> None:
        self._name = model.name
        self._connection = connection = Connection(model)
        self._client = anthropic.Anthropic(
            api_key=connection.api_key,
            # The SDK adds the version itself, where the other APIs want it in the address.
            base_url=model.base_url.rstrip("/").removesuffix("/v1") or None,
            http_client=connection.client,
            timeout=connection.timeout,
            max_retries=0,
        )

    def complete(self, request: Request) -> Reply:
        with (
            self._connection.faults(anthropic.AnthropicError),
            self._client.messages.stream(model=self._name, **_body(request)) as stream,
        ):
            if "message_stop" not in {event.type for event in stream}:
                raise broken_off()
            message = stream.get_final_message()
            if message.stop_reason == "schema_enforcement_failed":
                raise Fault("passing", "gave a reply that its own server discarded", billed=True)
            used = message.usage
            cached = (used.cache_read_input_tokens or 0) + (used.cache_creation_input_tokens or 0)
            return Reply(
                "".join(block.text for block in message.content if block.type == "text"),
                tuple(
                    ToolCall(block.id, block.name, msgspec.json.encode(block.input).decode())
                    for block in message.content
                    if block.type == "tool_use"
                ),
                _STOPS.get(message.stop_reason or "", "cut off"),
                Usage((used.input_tokens or 0) + cached, used.output_tokens or 0),
                tuple(block.model_dump(mode="json", exclude_none=True) for block in message.content),
            )


def _body(request: Request) -> dict[str, Any]:
    # Roles must alternate, so the results of several calls share a message.
    blocks = [
        ("assistant" if isinstance(message, Reply) else "user", block)
        for message in request.messages
        for block in _blocks(message)
        if block.get("text", "-").strip()  # the API sends blank text blocks, but refuses them
    ]
    # Writing to the cache costs extra, which a session of one call would never earn back.
    if len(request.messages) > 1:
        blocks[-1] = ("user", blocks[-1][1] | _CACHED)
    body: dict[str, Any] = {
        "max_tokens": request.max_tokens,
        "system": [{"type": "text", "text": request.system, **_CACHED}],
        "messages": [
            {"role": role, "content": [block for _, block in turn]}
            for role, turn in groupby(blocks, lambda pair: pair[0])
        ],
    }
    if request.tools:
        body["tool_choice"] = {"type": "none" if request.tools_off else "auto"}
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in request.tools
        ]
    return body


def _blocks(message: Message) -> list[Json]:
    match message:
        case Prompt(text, _, shared):
            blocks: list[Json] = [
                {"type": "text", "text": it}
                if isinstance(it, str)
                else {
                    "type": "image",
                    "source": {"type": "base64", "media_type": it.media_type, "data": it.base64},
                }
                for it in message.parts
            ]
            if shared:
                blocks[-1:] = [
                    {"type": "text", "text": text[:shared], **_CACHED},
                    {"type": "text", "text": text[shared:]},
                ]
            return blocks
        case Reply():
            return list(message.verbatim)
        case ToolResult(call, text, failed):
            return [{"type": "tool_result", "tool_use_id": call, "content": text, "is_error": failed}]
        case _:
            assert_never(message)
