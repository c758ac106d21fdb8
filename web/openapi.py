"""The API's OpenAPI description, its schemas drawn from the records that the routes use."""

from importlib.metadata import version
from typing import Any

from msgspec.json import schema_components

from corpus.notes import Note
from kb.export import Record
from search.reply import Page, Reply, Request
from web.wire import Failure, Health, Keywords

Json = dict[str, Any]
FAILURES = {
    "400": "The request is wrong.",
    "404": "Nothing has that id.",
    "413": "The paste is too large.",
    "503": "The knowledge base cannot be read at present.",
}
ID = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}


def describe(prefix: str) -> Json:
    kinds = (Request, Reply, Page, Record, Note, Health, Failure, Keywords)
    references, schemas = schema_components(kinds, ref_template="#/components/schemas/{name}")
    reference = dict(zip(kinds, references, strict=True))
    keywords = schemas.pop("Keywords")
    query = [
        {"name": name, "in": "query", "required": name in keywords["required"], "schema": schema}
        for name, schema in keywords["properties"].items()
    ]

    def content(kind: Any) -> Json:
        return {"content": {"application/json": {"schema": reference[kind]}}}

    def operation(summary: str, reply: type, *failures: str, **more: Any) -> Json:
        responses = {"200": {"description": "Success.", **content(reply)}}
        for status in (*failures, "503"):
            responses[status] = {"description": FAILURES[status], **content(Failure)}
        return {"summary": summary, "responses": responses, **more}

    paste = {"required": True, **content(Request)}
    return {
        "openapi": "3.1.0",
        "info": {"title": "condor-kb", "version": version("condor-kb")},
        "servers": [{"url": prefix or "/"}],
        "paths": {
            "/api/search": {
                "post": operation("Diagnose a paste", Reply, "400", "413", requestBody=paste)
            },
            "/api/keywords": {"get": operation("Search by keyword", Page, "400", parameters=query)},
            "/api/thread/{id}": {"get": operation("Read a thread", Record, "404", parameters=[ID])},
            "/api/note/{id}": {"get": operation("Read a field note", Note, "404", parameters=[ID])},
            "/healthz": {"get": operation("Check that searches can be answered", Health)},
        },
        "components": {"schemas": schemas},
    }
