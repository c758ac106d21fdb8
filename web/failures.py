"""Turns a fault into a page, or into JSON for the API."""

from traceback import format_tb

from flask import Flask, Response, current_app, render_template, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.http import HTTP_STATUS_CODES

from kb.errors import BadRequest, KbError, NotFound, TooLarge
from web.bodies import TOO_LARGE
from web.public import masked
from web.wire import Failure, json

STATUSES: dict[type[KbError], int] = {BadRequest: 400, NotFound: 404, TooLarge: 413}


def register(app: Flask) -> None:
    app.register_error_handler(HTTPException, refused)
    app.register_error_handler(KbError, failed)
    app.register_error_handler(Exception, crashed)


def refused(error: HTTPException) -> Response:
    message = TOO_LARGE if isinstance(error, RequestEntityTooLarge) else error.description
    response = respond(error.code or 500, message or error.name)
    response.headers.extend(pair for pair in error.get_headers() if pair[0] == "Allow")
    return response


def failed(error: KbError) -> Response:
    for kind, status in STATUSES.items():
        if isinstance(error, kind):
            return respond(status, str(error))
    # The cause names folders and clusters, which is for the operator alone.
    current_app.logger.error("%s", error)
    return respond(503, "The knowledge base cannot be read at present. Try again shortly.")


def crashed(error: Exception) -> Response:
    # An exception's message may quote the paste, so only its type and place are logged.
    place = "".join(format_tb(error.__traceback__))
    current_app.logger.error("%s in %s\n%s", type(error).__name__, request.endpoint, place)
    return respond(500, "Something went wrong on the server.")


def respond(status: int, message: str) -> Response:
    failure = masked(Failure(error=message))
    if request.path.startswith(("/api/", "/healthz")):
        return json(failure, status)
    page = render_template("failure.html", name=HTTP_STATUS_CODES[status], message=failure.error)
    return Response(page, status)
