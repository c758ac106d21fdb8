"""The JSON API."""

from flask import Blueprint, Response, request

from kb.export import record
from search.reply import Request
from web.openapi import describe
from web.public import Public
from web.wire import Health, Keywords, arguments, body, json


def blueprint(public: Public) -> Blueprint:
    api = Blueprint("api", __name__)

    @api.post("/api/search")
    def search() -> Response:
        return json(public.search(body(Request)))

    @api.get("/api/keywords")
    def keywords() -> Response:
        asked = arguments(Keywords)
        return json(public.keywords(asked.q, asked.offset, asked.limit))

    @api.get("/api/thread/<id>")
    def thread(id: str) -> Response:
        return json(record(public.thread(id)))

    @api.get("/api/note/<id>")
    def note(id: str) -> Response:
        return json(public.note(id))

    @api.get("/api/openapi.json")
    def openapi() -> Response:
        return json(describe(request.script_root))

    @api.get("/healthz")
    def health() -> Response:
        return json(Health(threads=public.size(), notes=len(public.notes)))

    return api
