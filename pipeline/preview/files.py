"""The routes that give out what was built: the gallery, the manifest, downloads and previews."""

import re
import secrets
from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pipeline.preview.builder import Builder
from pipeline.preview.replies import ok
from pipeline.publish.gallery.page import keeping_place, page
from pipeline.publish.manifest import Artifact, File

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_FIRST_BUILD_SECONDS = 20
# The sandbox holds in a tab of its own too, where there is no iframe to impose it.
_DOCUMENT_POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline' {own}; "
    "style-src 'unsafe-inline' {own}; img-src data: {own}; font-src data:; media-src data:; "
    "form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)


class Files:
    def __init__(self, builder: Builder) -> None:
        self._builder, self._listed = builder, builder.listed
        # A sandboxed page's own scripts and pictures are asked for just as another site would ask.
        self.prefix = f"/preview/{secrets.token_urlsafe(16)}/"

    def routes(self) -> list[Route]:
        return [
            Route("/", self.gallery),
            Route("/index.html", self.gallery),
            Route("/api/artifacts", self.artifacts),
            Route("/api/artifacts/{id}", self.artifact),
            Route("/api/artifacts/{id}/files/{name:path}", self.download),
            Route(self.prefix + "{recipe}/{name:path}", self.preview),
        ]

    def gallery(self, request: Request) -> Response:
        headers = {"content-security-policy": "frame-ancestors 'none'"}
        return Response(page(None), media_type="text/html", headers=headers)

    def artifacts(self, request: Request) -> Response:
        self._builder.settled.wait(_FIRST_BUILD_SECONDS)
        chat = request.query_params.get("conversation")
        listed = self._listed.artifacts()
        return ok(items=[each for each in listed if not chat or each.metadata.source_conversation_id == chat])

    def artifact(self, request: Request) -> Response:
        return ok(manifest=self._named(request))

    def download(self, request: Request) -> Response:
        file, data = self._read([self._named(request)], request)
        name = file.name.rpartition("/")[2]
        plain = re.sub(r"(?a)[^-.\w ]", "_", name)
        disposition = f'attachment; filename="{plain}"'
        if plain != name:
            disposition += f"; filename*=UTF-8''{quote(name)}"
        return Response(data, media_type=_media_type(file), headers={"content-disposition": disposition})

    def preview(self, request: Request) -> Response:
        recipe = request.path_params["recipe"]
        file, data = self._read([each for each in self._listed.artifacts() if each.recipe == recipe], request)
        kind = "text/plain" if file.mime_type == "text/markdown" else _media_type(file)
        own = f"http://{request.headers['host']}{self.prefix}"
        # Chromium's PDF viewer, which has a sandbox of its own, will not start in another.
        policy = "frame-ancestors 'self'" if kind == "application/pdf" else _DOCUMENT_POLICY.format(own=own)
        headers = {
            "content-security-policy": policy,
            "cross-origin-resource-policy": "cross-origin",
            "referrer-policy": "no-referrer",
        }
        return Response(
            keeping_place(data) if kind == "text/html" else data, media_type=kind, headers=headers
        )

    def _named(self, request: Request) -> Artifact:
        if not _UUID.fullmatch(wanted := request.path_params["id"].lower()):
            raise HTTPException(400, "an artifact's id is a UUID")
        for artifact in self._listed.artifacts():
            if artifact.id == wanted:
                return artifact
        raise HTTPException(404, "no artifact has this id")

    def _read(self, artifacts: list[Artifact], request: Request) -> tuple[File, bytes]:
        if found := self._listed.read(artifacts, request.path_params["name"]):
            return found
        raise HTTPException(404, "the manifest lists no such file")


def _media_type(file: File) -> str:
    return (
        file.mime_type
        if re.fullmatch(r"(?a)[\w.+-]+/[\w.+-]+", file.mime_type)
        else "application/octet-stream"
    )
