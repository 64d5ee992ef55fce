"""The API's JSON: bodies in, and results and failures out."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from pipeline.asking.matching import Unclear
from pipeline.diagnostics import Problem, explain_failure

T = TypeVar("T")

_BODY_LIMIT = 1_000_000


def ok(**fields: object) -> Response:
    return Response(msgspec.json.encode({"ok": True, **fields}), media_type="application/json")


def failure(request: Request, error: Exception) -> Response:
    fields: dict[str, object]
    if isinstance(error, HTTPException):
        status, fields, headers = error.status_code, {"error": error.detail}, error.headers
    else:
        first = explain_failure(error)[0]
        status, headers = 400 if isinstance(error, Problem) else 500, None
        fields = {"error": str(msgspec.structs.replace(first, hint=""))}
        fields |= {"hint": first.hint} if first.hint else {}
        fields |= {"candidates": error.candidates} if isinstance(error, Unclear) else {}
    return Response(msgspec.json.encode({"ok": False, **fields}), status, headers, "application/json")


def taking(kind: type[T], handle: Callable[[T], Response]) -> Callable[[Request], Awaitable[Response]]:
    """An endpoint that reads its body as `kind`, whatever Content-Type it was given."""

    async def endpoint(request: Request) -> Response:
        data = bytearray()
        async for chunk in request.stream():
            data += chunk
            if len(data) > _BODY_LIMIT:
                raise HTTPException(413, "the body is over 1 MB")
        try:
            body = msgspec.json.decode(data.strip() or b"{}", type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise HTTPException(400, f"the body will not do: {error}") from None
        return await run_in_threadpool(handle, body)

    return endpoint
