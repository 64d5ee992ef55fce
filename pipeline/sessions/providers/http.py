"""What the SDK adapters share: which credentials travel where, and the wording of failures."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import httpx2

from pipeline.recipe.session_schema import Model
from pipeline.sessions.providers.protocol import Fault

_PLAIN_HEADERS = frozenset(
    {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent", "anthropic-version"}
)
_LOOPBACK = re.compile(r"(?i)https?://(localhost|127(\.\d+){3}|\[::1\])([:/]|$)")
_TOO_LONG = re.compile(r"(?i)context[ _](length|size|window)|prompt is too long|too many (input )?tokens")
_QUOTED = 300  # characters of a server's complaint that are shown


class Connection:
    """The arguments that either SDK's client is made with, and the translation of its errors."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._key = os.environ.get(model.api_key_env, "").strip()
        # Without a key of ours, the SDKs would go looking for one.
        self.api_key = self._key or "none"
        self.timeout = httpx2.Timeout(model.timeout, connect=min(model.timeout, 10))
        self.client = httpx2.Client(
            timeout=self.timeout,
            follow_redirects=False,
            trust_env=not _LOOPBACK.match(model.base_url),  # a proxy has no business with this machine
            event_hooks={"request": [self._own_headers_only] if model.base_url else []},
        )

    def _own_headers_only(self, request: httpx2.Request) -> None:
        """The SDKs add headers from the environment, which are meant for their own hosts alone."""
        for name in set(request.headers) - _PLAIN_HEADERS:
            del request.headers[name]
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"
            if self.model.api == "anthropic":
                request.headers["x-api-key"] = self._key

    @contextmanager
    def faults(self, sdk_error: type[Exception]) -> Iterator[None]:
        try:
            yield
        except (sdk_error, httpx2.HTTPError) as error:
            raise self._fault(error) from None
        except (ValueError, LookupError, AttributeError, TypeError, RuntimeError) as error:
            # The SDKs do not validate what they receive, so a malformed stream surfaces as any of these.
            message = f"sent a reply that could not be read ({self._quote(str(error))})"
            raise Fault("passing", message, "check its `api` and `base_url`") from error

    def _fault(self, error: Exception) -> Fault:
        cause = error if isinstance(error, httpx2.HTTPError) else error.__cause__
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
            where = cause.request.url.netloc.decode()
            return Fault("unreachable", f"cannot be reached at {where}", "check that the server is running")
        if isinstance(cause, httpx2.TimeoutException):
            hint = "if it is only slow, raise its `timeout` in wikibake.yaml"
            return Fault("passing", f"timed out: it sent nothing for {self.model.timeout:g} seconds", hint)
        if isinstance(cause, httpx2.TransportError):
            return Fault("passing", "dropped the connection")
        said = self._quote(_complaint(getattr(error, "body", None)) or str(error))
        response: httpx2.Response | None = getattr(error, "response", None)
        if response is None or response.is_success:
            return self.failure_in_stream(said)
        status = response.status_code
        message = f"answered {status}: {said}"
        if status in (401, 403):
            variable = self.model.api_key_env
            hint = f"check the key in {variable}" if variable else "name its key's variable in `api_key_env`"
            return Fault("unusable", message, hint)
        if status in (402, 404) or response.is_redirect:
            return Fault("unusable", message, "" if status == 402 else "check its name and its `base_url`")
        if status in (408, 409, 429) or status >= 500:
            wait = response.headers.get("retry-after", "")
            return Fault("passing", message, "try again later", float(wait) if wait.isdecimal() else 0)
        return Fault("too long" if status == 413 or _TOO_LONG.search(said) else "rejected", message)

    def failure_in_stream(self, said: str) -> Fault:
        return Fault("too long" if _TOO_LONG.search(said) else "passing", f"failed: {self._quote(said)}")

    def _quote(self, said: str) -> str:
        """Some servers repeat the key that they refuse."""
        return " ".join((said.replace(self._key, "[key]") if self._key else said).split())[:_QUOTED]


def _complaint(body: object) -> str:
    if isinstance(body, dict):
        return _complaint(body.get("error") or body.get("message"))
    return body if isinstance(body, str) else ""
