"""Documents and queries in OpenSearch's own language."""

import zlib
from base64 import b64decode, b64encode
from typing import Any, TypeAlias, get_args

import msgspec

from search import query as q
from search.engine import Document

Json: TypeAlias = dict[str, Any]

LONGEST_TEXT = 8_000_000  # characters indexed of a thread; a request may have 100 MB by default

# Doc values are read one field at a time, so a candidate's profile comes without its posts.
_BLOB = {"type": "binary", "doc_values": True}
_TEXT = {"type": "text", "analyzer": "whitespace"}  # terms arrive analysed
_TAG = {"type": "keyword", "ignore_above": 1000}  # Lucene rejects a document with a huge term
INDEX: Json = {
    "settings": {
        "number_of_shards": 1,  # so scores use the whole archive's counts, and no reply is partial
        "auto_expand_replicas": "0-1",
        "refresh_interval": -1,  # an update shows all at once, when it is whole
    },
    "mappings": {
        "dynamic": "strict",
        "_source": {"enabled": False},  # the store can build it all again
        "properties": {
            "id": {"type": "keyword"},
            "time": {"type": "long"},
            "post": {"type": "keyword", "doc_values": False},  # every id that leads here
            **dict.fromkeys(get_args(q.TextField), _TEXT),
            "lines": _TEXT | {"index_options": "freqs"},
            **dict.fromkeys(get_args(q.TagField), _TAG),
            **dict.fromkeys(("profile", "posts", "publication", "statistics"), _BLOB),
        },
    },
}


def blob(content: bytes) -> str:
    return b64encode(content).decode()


def unblob(value: str) -> bytes:
    return b64decode(value + "==")  # doc values come back without their padding


def source(document: Document) -> Json:
    return {
        "id": document.id,
        "time": document.time,
        "post": [*(post.id for post in document.posts), *document.aliases],
        **{field: text[:LONGEST_TEXT] for field, text in document.text.items()},
        **{field: values for field, values in document.tags.items() if values},
        "profile": blob(document.profile),
        "posts": blob(zlib.compress(msgspec.msgpack.encode(document.posts), 1)),
    }


def native(query: q.Query) -> Json:
    match query:
        case q.Terms(field, weights):
            return _any([{"term": {field: {"value": t, "boost": w}}} for t, w in weights.items()])
        case q.Phrase(field, terms):
            return {"match_phrase": {field: " ".join(terms)}}
        case q.Prefix(field, start):
            return {"prefix": {field: start}}
        case q.Tag(tag, value):
            return {"term": {tag: value}}
        case q.Period(start, end):
            return {"range": {"time": {"gte": start, "lt": end}}}
        case q.Either(parts):
            return _any(list(map(native, parts)))
        case q.Every(scored, filters, without):
            clauses = {"must": scored, "filter": filters, "must_not": without}
            return {"bool": {name: list(map(native, parts)) for name, parts in clauses.items()}}


def _any(clauses: list[Json]) -> Json:
    """A bool query without clauses would match everything."""
    return {"bool": {"should": clauses}} if clauses else {"match_none": {}}
