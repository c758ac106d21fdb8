"""Joins the pages and the API into one read-only app."""

from collections.abc import Callable

from flask import Flask, Response
from jinja2 import StrictUndefined

from kb.zones import split
from search.searcher import Searcher
from web import api, browse, diagnosis, failures, markup, plot, reading, wording
from web.bodies import MemoryRequest
from web.public import Public, link

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}
FILTERS: tuple[Callable[..., object], ...] = (
    *(markup.beside, markup.blocks, markup.highlighted, markup.inline, markup.linked),
    *(markup.paragraphs, markup.variables, plot.bars, link),
    *(wording.clipped, wording.counted, wording.day, wording.month_name, wording.preview),
    *(wording.subject, wording.topic),
)


def create_app(searcher: Searcher) -> Flask:
    app = Flask(__name__)
    app.request_class = MemoryRequest
    app.url_map.merge_slashes = False  # its redirect names our host, which a proxy hides
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined}
    app.jinja_env.filters.update({each.__name__: each for each in FILTERS}, zones=split)

    public = Public(searcher)
    app.jinja_env.globals["field_note"] = public.note
    for routes in (diagnosis, reading, browse, api):
        app.register_blueprint(routes.blueprint(public))
    failures.register(app)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        # Not no-store, with which Back from a thread would ask to send the paste again.
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response

    return app
