"""Typed requests in, JSON out."""

from typing import Annotated, Literal, TypeVar

import msgspec
from flask import Response, request
from msgspec import Meta, Struct

from kb.errors import BadRequest
from search.reply import MOST_RESULTS

T = TypeVar("T")


class Keywords(Struct, frozen=True):
    q: Annotated[str, Meta(description="A keyword query.")]
    offset: Annotated[int, Meta(ge=0)] = 0
    limit: Annotated[int, Meta(ge=1, le=MOST_RESULTS)] = 10


class Health(Struct, frozen=True, kw_only=True):
    status: Literal["ok"] = "ok"
    threads: int
    notes: int


class Failure(Struct, frozen=True, kw_only=True):
    schema: int = 1
    error: str


def body(kind: type[T]) -> T:
    """The JSON body, whatever its Content-Type: `curl -d` calls it a form."""
    try:
        return msgspec.json.decode(request.get_data(cache=False), type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise BadRequest(f"The body is not a valid request: {error}") from error


def arguments(kind: type[T]) -> T:
    """The query string. A form sends its unused fields too, so empty ones count as absent."""
    given = {name: value.strip() for name, value in request.args.items() if value.strip()}
    try:
        return msgspec.convert(given, kind, strict=False)
    except msgspec.ValidationError as error:
        raise BadRequest(f"The address has a wrong parameter: {error}") from error


def json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, mimetype="application/json")
