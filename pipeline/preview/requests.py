"""The routes by which a document is asked for, changed or kept, and those that say what can be asked."""

from msgspec.structs import replace
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pipeline.asking import offers, requests, revising, saving
from pipeline.diagnostics import NOWHERE, problem
from pipeline.listener import Listener
from pipeline.options import Options
from pipeline.preview.builder import Builder
from pipeline.preview.config import Config, recall, remember
from pipeline.preview.replies import ok, taking
from pipeline.publish.manifest import Record, artifact_id
from pipeline.recipe.load import settings
from pipeline.stages.run import Run

_SWITCH = dict.fromkeys(("true", "1", "yes", "on"), True) | dict.fromkeys(("false", "0", "no", "off"), False)


class _Prompt(Record, frozen=True, kw_only=True):
    message: str | None = None
    prompt: str | None = None
    text: str | None = None
    source: str | list[str] | None = None
    sources: list[str] | None = None
    conversation: str | None = None
    conversation_id: str | None = None
    format: str | list[str] | None = None
    kind: str | None = None
    as_is: bool = False


class _Saving(Record, frozen=True, kw_only=True):
    recipe: str


class _Revision(Record, frozen=True, kw_only=True):
    recipe: str
    session: str = ""
    item: str = ""
    message: str


class Requests:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder

    def routes(self) -> list[Route]:
        return [
            Route("/api/sources", self.sources),
            Route("/api/commands", self.commands),
            Route("/api/config", self.config),
            Route("/api/config", taking(Config, self.configure), methods=["POST"]),
            Route("/api/prompt", taking(_Prompt, self.prompt), methods=["POST"]),
            Route("/api/revise", taking(_Revision, self.revise), methods=["POST"]),
            Route("/api/recipes", taking(_Saving, self.save), methods=["POST"]),
        ]

    def sources(self, request: Request) -> Response:
        with self._builder.reading() as reads:
            return ok(items=offers.sources(reads))

    def commands(self, request: Request) -> Response:
        given = request.query_params.get("includeUserGlobal", "").lower()
        if given and given not in _SWITCH:
            raise HTTPException(400, "includeUserGlobal is true or false")
        shown = _SWITCH[given] if given else self._config().show_user_global_skills
        with self._builder.reading() as reads:
            return ok(items=offers.commands(reads, shown))

    def config(self, request: Request) -> Response:
        return ok(config=self._config())

    def configure(self, body: Config) -> Response:
        with self._builder.turn:
            remember(self._builder.root, body)
        self._builder.wake()
        return ok(config=body)

    def prompt(self, body: _Prompt) -> Response:
        request = requests.Request(
            words=body.message or body.prompt or body.text or "",
            sources=_several(body.source or body.sources or body.conversation or body.conversation_id),
            formats=_several(body.format or body.kind),
            as_is=body.as_is,
        )
        if not (request.words.strip() or request.sources):
            raise problem(
                NOWHERE, "nothing was asked for", 'send {"message": "make the pricing chat a deck"}'
            )
        request = replace(request, global_skills=self._config().show_user_global_skills)
        with self._builder.reading() as reads:
            asked = requests.understand(reads, request)
            if asked.has_file:  # it may have gained a format
                saving.save(reads, asked.name, asked.recipe)
            self._builder.add(asked.name, asked.recipe, asked.formats, has_file=asked.has_file)
        return ok(
            recipe=asked.name,
            yaml=saving.to_yaml(asked.recipe),
            items=[{"id": artifact_id(asked.name, kind), "kind": kind} for kind in asked.formats],
            notes=asked.notes,
        )

    def revise(self, body: _Revision) -> Response:
        builder, section = self._builder, f"{body.recipe}/{body.session}".rstrip("/")
        with builder.reading() as reads:
            run = Run(reads, Options(), Listener())
            name, change = revising.change_of(
                run, section, body.message, item=body.item, unsaved=builder.unsaved
            )
            builder.revise(name, change)
            if name not in builder.unsaved:
                builder.follow(name)
        return ok()

    def save(self, body: _Saving) -> Response:
        if (recipe := self._builder.unsaved.get(body.recipe)) is None:
            raise HTTPException(404, f'no unsaved recipe is named "{body.recipe}"')
        with self._builder.reading() as reads:
            path = saving.save(reads, body.recipe, recipe)
            self._builder.follow(body.recipe)
        return ok(path=path)

    def _config(self) -> Config:
        """Until the switch is touched, it stands where the settings put it."""
        if remembered := recall(self._builder.root):
            return remembered
        with self._builder.reading() as reads:
            return Config(show_user_global_skills=reads.ask(settings, None).global_skills)


def _several(given: str | list[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) and given else tuple(given or ())
