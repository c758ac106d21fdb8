"""The pages of a thread and of the field notes."""

from flask import Blueprint, Response, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from web.public import Public
from web.tree import conversation


def blueprint(public: Public) -> Blueprint:
    pages = Blueprint("reading", __name__)

    @pages.get("/thread/<id>")
    def thread(id: str) -> ResponseReturnValue:
        found, cut = public.abridged_thread(id)
        if found.id != id:
            # Not permanent: a removal can make this post the first of a thread again.
            return redirect(url_for(".thread", id=found.id, _anchor=id))
        return render_template(
            "thread.html",
            thread=found,
            cut=cut,
            entries=conversation(found),
            authors={post.id: post.message.author for post in found.posts},
            related=public.related(found),
        )

    @pages.get("/message/<id>.txt")
    def message(id: str) -> Response:
        return Response(public.text(id), mimetype="text/plain")

    @pages.get("/note/<id>")
    def note(id: str) -> str:
        found = public.note(id)
        see_also = [other for other in public.notes if other.id in found.see_also]
        related = [each for each in public.related(found) if each.id not in found.see_also]
        return render_template("note.html", note=found, see_also=see_also, related=related)

    @pages.get("/notes")
    def notes() -> str:
        return render_template("notes.html", notes=public.notes)

    return pages
