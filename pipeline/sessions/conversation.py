"""One exchange with one model, which goes on until its reply is whole."""

from msgspec.structs import replace

from pipeline.sessions.choice import Choice
from pipeline.sessions.prompts import wording
from pipeline.sessions.providers.protocol import Fault, Json, Picture, Prompt, Request, Usage
from pipeline.sessions.switchboard import Switchboard

_MOST_PARTS = 4
_OVERLAPS = range(400, 15, -1)  # characters that a continuation may repeat; fewer could be chance


class Conversation:
    def __init__(self, board: Switchboard, choice: Choice, system: str) -> None:
        self.usage = Usage()
        self._board, self._choice = board, choice
        self._request = Request(system=system, messages=(), max_tokens=choice.model.max_output)

    def ask(self, prompt: str, schema: Json | None = None, pictures: tuple[Picture, ...] = ()) -> str:
        """The model's whole answer. Asking again goes on with the same conversation."""
        text = ""
        for _ in range(_MOST_PARTS):
            messages = (*self._request.messages, Prompt(prompt, pictures))
            reply = self._board.call(self._choice, replace(self._request, messages=messages, schema=schema))
            self._request = replace(self._request, messages=(*messages, reply))
            self.usage += reply.usage
            if reply.stop == "refused":
                raise Fault("rejected", "refused the task", "reword the prompt, or use another model")
            if reply.calls:
                raise Fault("rejected", f'called the tool "{reply.calls[0].name}", which it was not offered')
            text = _joined(text, reply.text)
            if reply.stop == "done":
                return text
            if not reply.text.strip():
                break
            prompt, pictures = wording("continue"), ()
        message = f"was cut off at its limit of {self._request.max_tokens:,} tokens, and did not finish"
        raise Fault("rejected", message, "ask for less, or raise the model's `max_output` in wikibake.yaml")


def _joined(text: str, more: str) -> str:
    repeated = next((size for size in _OVERLAPS if size <= len(more) and text.endswith(more[:size])), 0)
    return text + more[repeated:]
