"""The paste box and its results."""

from flask import Blueprint, Response, render_template, request

from kb.text import NotText, decode, decode_file
from search.reply import Request
from web.draft import draft
from web.examples import examples
from web.excerpt import excerpt
from web.public import Public, masked

EDITABLE = 200_000  # characters; a longer paste makes a browser's text box crawl


def pasted() -> str:
    """A chosen file wins over the box, which may still hold the last paste."""
    upload = request.files.get("file")
    if upload and upload.filename:
        return decode_file(upload.read(), "That file")
    return decode(request.form.get("text", "").encode())


def blueprint(public: Public) -> Blueprint:
    pages = Blueprint("diagnosis", __name__)
    samples = examples(public.notes)

    def lists() -> list[str]:
        return sorted(filter(None, public.counts("list")))

    def front(problem: str | None = None) -> str:
        return render_template(
            "home.html",
            problem=problem,
            examples=samples,
            size=public.size(),
            notes=len(public.notes),
            lists=lists(),
        )

    @pages.get("/", strict_slashes=False)
    def home() -> str:
        return front()

    @pages.post("/", strict_slashes=False)
    def results() -> Response:
        try:
            text, chosen = pasted(), request.form.get("list") or None
        except NotText as error:
            return Response(front(f"{error}."), 400)
        if not text.strip():
            return Response(front("Paste some text, or choose a file that is not empty."), 400)
        reply = public.search(Request(text, list_name=chosen))
        rows = excerpt(text, reply)
        unexplained = reply.verdict in ("unsure", "unknown")
        page = render_template(
            "results.html",
            reply=reply,
            lead=reply.lead,
            text=masked(text) if len(text) <= EDITABLE else "",
            rows=masked(rows),
            draft=masked(draft(text, rows, reply.version)) if unexplained else None,
            lists=lists(),
            chosen=chosen,
        )
        return Response(page)

    return pages
