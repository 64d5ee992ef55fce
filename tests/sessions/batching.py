"""The scripted server with both batch APIs. What goes in and out is held to the SDKs' own types."""

import json
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email import message_from_bytes
from urllib.parse import urlsplit

from anthropic.types.messages import MessageBatch, MessageBatchIndividualResponse
from anthropic.types.messages.batch_create_params import Request
from openai.types import Batch, BatchCreateParams, FileDeleted, FileObject
from openai.types.chat import ChatCompletion
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses import Response
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from pydantic import TypeAdapter

from tests.sessions.scripted import _PATHS, Call, Fail, Say, Scripted, _error, _Handler

SENT, WRITTEN = 1000, 100  # the tokens of every reply
EXPIRED, CANCELLED = Fail(0, "expired"), Fail(0, "canceled")
_BODIES = {"chat": CompletionCreateParamsNonStreaming, "responses": ResponseCreateParamsNonStreaming}


@dataclass
class Job:
    id: str
    api: str
    calls: dict  # by custom_id
    order: dict = field(default_factory=dict)  # what OpenAI's create call was given
    status: str = "in_progress"
    results: list = field(default_factory=list)
    created: float = field(default_factory=time.time)


class Batching(Scripted):
    """`calls` has only those made at once. A batch is answered from `script` when the test calls `finish`."""

    def __init__(self):
        super().__init__()
        self._server.RequestHandlerClass = _BatchHandler
        self.jobs, self.files, self.uploads = {}, {}, {}
        self.offered = True  # whether it has a batch API
        self.mishaps = []  # for the next create calls: (whether the batch is made, a status or a function)
        self.requests = []

    @property
    def sizes(self):
        return [len(job.calls) for job in self.jobs.values()]

    def finish(self, status="completed"):
        for job in self.jobs.values():
            if job.status == "in_progress":
                replies = {id: self.answer(call) for id, call in job.calls.items() if status != "failed"}
                del self.calls[len(self.calls) - len(replies) :]
                job.results = [_result(job.api, id, reply) for id, reply in reversed(replies.items())]
                job.status = status
                for kind, failed in (("output", False), ("errors", True)):
                    if lines := [
                        it for it in job.results if isinstance(replies[it["custom_id"]], Fail) == failed
                    ]:
                        self.files[f"{job.id}-{kind}"] = _lines(lines)

    def shown(self, job):
        if job.api == "anthropic":
            ended, when = job.status != "in_progress", datetime.fromtimestamp(job.created, UTC).isoformat()
            counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
            for kind in [it["result"]["type"] for it in job.results] or ["processing"] * len(job.calls):
                counts[kind] += 1
            return _valid(
                MessageBatch,
                id=job.id,
                type="message_batch",
                created_at=when,
                expires_at=when,
                processing_status="ended" if ended else "in_progress",
                request_counts=counts,
                results_url=f"{self.url}/v1/messages/batches/{job.id}/results" if ended else None,
            )
        output, errors = (it if it in self.files else None for it in (f"{job.id}-output", f"{job.id}-errors"))
        refusal = {"data": [{"code": "token_limit_exceeded", "message": "Enqueued token limit reached"}]}
        return _valid(
            Batch,
            id=job.id,
            object="batch",
            created_at=int(job.created),
            status=job.status,
            output_file_id=output,
            error_file_id=errors,
            errors=refusal if job.status == "failed" else None,
            **job.order,
        )


class _BatchHandler(_Handler):
    def do_POST(self):
        if self.path in _PATHS:
            return super().do_POST()
        return self._serve(self.rfile.read(int(self.headers["content-length"])))

    def do_GET(self):
        self._serve(b"")

    do_DELETE = do_GET

    def _serve(self, data):
        server = self.server.owner
        server.requests.append((self.command, self.path))
        route = urlsplit(self.path).path.replace("/messages", "").split("/")[2:] if server.offered else []
        match self.command, route:
            case "POST", ["files"]:
                form = message_from_bytes(f"content-type: {self.headers['content-type']}\n\n".encode() + data)
                (file,) = (part for part in form.get_payload() if part.get_filename())
                id = f"file-{len(server.requests)}"
                server.files[id] = file.get_payload(decode=True).decode()
                described = {"bytes": len(data), "created_at": 0, "filename": file.get_filename()}
                server.uploads[id] = _valid(
                    FileObject, id=id, object="file", purpose="batch", status="processed", **described
                )
                self._json(server.uploads[id])
            case "GET", ["files"]:
                self._json({"data": list(server.uploads.values()), "has_more": False})
            case "GET", ["files", id, "content"] if id in server.files:
                self._send(200, "application/octet-stream", server.files[id], {})
            case "DELETE", ["files", id] if id in server.uploads:
                del server.files[id], server.uploads[id]
                self._json(_valid(FileDeleted, id=id, object="file", deleted=True))
            case "POST", ["batches"]:
                self._create(server, json.loads(data))
            case "GET", ["batches"]:
                self._json(
                    {"data": [server.shown(it) for it in reversed(server.jobs.values())], "has_more": False}
                )
            case "GET", ["batches", id] if id in server.jobs:
                self._json(server.shown(server.jobs[id]))
            case "GET", ["batches", id, "results"]:
                self._send(200, "application/binary", _lines(server.jobs[id].results), {})
            case _:
                self._json(_error("not found"), 404)

    def _create(self, server, order):
        if "requests" in order:
            api, bodies = "anthropic", [(it["custom_id"], it["params"]) for it in order["requests"]]
            _conforms(list[Request], order["requests"])
        else:
            _conforms(BatchCreateParams, order)
            lines = [json.loads(line) for line in server.files[order["input_file_id"]].splitlines()]
            assert {(it["method"], it["url"]) for it in lines} == {("POST", order["endpoint"])}
            api, bodies = _PATHS[order["endpoint"]], [(it["custom_id"], it["body"]) for it in lines]
            _conforms(list[_BODIES[api]], [body for _, body in bodies])
        calls = {id: Call(api, dict(self.headers), body) for id, body in bodies}
        assert len(calls) == len(bodies) and all(len(id) <= 64 for id in calls)
        assert not any({"stream", "stream_options"} & set(body) for _, body in bodies)
        made, mishap = server.mishaps.pop(0) if server.mishaps else (True, None)
        job = Job(f"batch_{len(server.jobs) + 1}", api, calls, {} if api == "anthropic" else order)
        if made:
            server.jobs[job.id] = job
        if callable(mishap):
            mishap()
        else:
            self._json(_error("scripted failure") if mishap else server.shown(job), mishap or 200)

    def _json(self, body, status=200):
        self._send(status, "application/json", json.dumps(body), {})


def _conforms(kind, value):
    def exhaust(checked):
        """Pydantic checks an Iterable only as it is read."""
        if not isinstance(checked, str) and hasattr(checked, "__iter__"):
            for each in checked.values() if isinstance(checked, dict) else checked:
                exhaust(each)

    adapter = _ADAPTERS.get(kind) or _ADAPTERS.setdefault(kind, TypeAdapter(kind))
    exhaust(adapter.validate_python(value))


_ADAPTERS = {}


def _valid(kind, /, **fields):
    kind.model_validate(fields)
    return fields


def _lines(results):
    return "".join(json.dumps(it) + "\n" for it in results)


def _result(api, id, reply):
    say = Say(reply) if isinstance(reply, str) else reply
    if api == "anthropic":
        return _valid(MessageBatchIndividualResponse, custom_id=id, result=_anthropic(say))
    if isinstance(say, Say):
        response = {"status_code": 200, "body": _chat(say) if api == "chat" else _responses(say)}
    elif say.status:
        response = {"status_code": say.status, "body": {"error": _complaint(say)}}
    else:
        error = {"code": f"batch_{say.message}", "message": f"The request was {say.message}."}
        return {"custom_id": id, "response": None, "error": error}
    return {"custom_id": id, "response": response, "error": None}


def _complaint(fail):
    return {"type": "invalid_request_error" if fail.status == 400 else "api_error", "message": fail.message}


def _anthropic(say):
    if isinstance(say, Fail):
        error = {"type": "error", "error": _complaint(say)}
        return {"type": "errored", "error": error} if say.status else {"type": say.message}
    calls = [{"type": "tool_use", "id": id, "name": name, "input": it} for id, name, it in say.calls]
    message = {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [{"type": "text", "text": say.text}, *calls],
        "stop_reason": "max_tokens" if say.stop == "cut" else "tool_use" if calls else "end_turn",
        "usage": {"input_tokens": SENT, "output_tokens": WRITTEN},
    }
    return {"type": "succeeded", "message": message}


def _chat(say):
    calls = [
        {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(it)}}
        for id, name, it in say.calls
    ]
    message = {"role": "assistant", "content": say.text, "tool_calls": calls}
    finish = "length" if say.stop == "cut" else "tool_calls" if calls else "stop"
    return _valid(
        ChatCompletion,
        id="c",
        object="chat.completion",
        created=0,
        model="scripted",
        choices=[{"index": 0, "message": message, "finish_reason": finish}],
        usage={"prompt_tokens": SENT, "completion_tokens": WRITTEN, "total_tokens": SENT + WRITTEN},
    )


def _responses(say):
    part = {"type": "output_text", "text": say.text, "annotations": []}
    output = [{"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [part]}]
    output += [
        {"type": "function_call", "call_id": id, "name": name, "arguments": json.dumps(it)}
        for id, name, it in say.calls
    ]
    usage = {
        "input_tokens": SENT,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": WRITTEN,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": SENT + WRITTEN,
    }
    return _valid(
        Response,
        id="r",
        object="response",
        created_at=0,
        model="scripted",
        status="incomplete" if say.stop == "cut" else "completed",
        output=output,
        parallel_tool_calls=True,
        tool_choice="auto",
        tools=[],
        usage=usage,
    )
