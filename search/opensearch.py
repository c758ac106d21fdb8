"""The index in an OpenSearch cluster: one store publishes to it, and any number of hosts read it.

An alias names the whole index. That holds a document for each thread, and one more for its state.
"""

import os
import re
import time
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock

import msgspec
from msgspec import Struct
from opensearchpy import OpenSearchException, TransportError
from opensearchpy.helpers import streaming_bulk

from kb.errors import Unavailable
from kb.records import Post
from search import dsl
from search.cluster import WRITING, Cluster
from search.dsl import Json
from search.engine import Document, Stamp, State
from search.query import Query, TagField

STATE = "#state"  # a document's id, which no thread can have
IS_STATE = {"ids": {"values": [STATE]}}
GENERATION = re.compile(r"[^.]+\.[0-9a-f]{12}")  # an index that is, or was to be, behind an alias
BULK_BYTES = 5_000_000
PAUSES = (0, 0.05, 0.25)  # seconds before each try of a search


class Publication(Struct, frozen=True):
    stamp: Stamp
    receipt: str  # a random name, which only the store that published this has kept


class Hit(Struct, frozen=True):
    index: str = msgspec.field(name="_index")
    fields: dict[str, tuple[str]] = {}

    def blob(self, field: str) -> bytes:
        return dsl.unblob(self.fields[field][0])


class Total(Struct, frozen=True):
    value: int = 0


class Hits(Struct, frozen=True):
    hits: tuple[Hit, ...] = ()
    total: Total = Total()


class Response(Struct, frozen=True):
    """To one of the searches in a request. Each can fail by itself."""

    status: int
    error: Json | None = None
    hits: Hits = Hits()
    aggregations: Json = {}


class Responses(Struct, frozen=True):
    responses: list[Response]


class NoIndex(Unavailable):
    pass


class OpenSearch:
    holds_posts = True

    def __init__(self, db: Path, url: str) -> None:
        self.cluster = Cluster(url)
        # One for each publication, so even a copy of this store lacks the later ones.
        self.receipts = db / f"{self.cluster.alias}.receipts"
        self.opened: OpenSearchView | None = None
        self.opening = Lock()

    def _state(self, *fields: str) -> tuple[Publication, Hit] | None:
        try:
            (found,) = _search(self.cluster, _fetch(IS_STATE, 1, "publication", *fields))
        except NoIndex:
            return None
        if not found.hits.hits or not found.hits.hits[0].fields:
            raise Unavailable(
                f"the index {self.cluster.alias} is not condor-kb's; name another in the URL's path"
            )
        hit = found.hits.hits[0]
        with self.cluster.faults():
            return msgspec.json.decode(hit.blob("publication"), type=Publication), hit

    def stamp(self) -> Stamp | None:
        return state[0].stamp if (state := self._state()) else None

    def view(self) -> "OpenSearchView | None":
        if not (stamp := self.stamp()):
            return None
        with self.opening:  # so that one thread fetches the statistics, and the rest share them
            if not self.opened or self.opened.state.stamp != stamp:
                if not (state := self._state("statistics")):
                    return None
                statistics = zlib.decompress(state[1].blob("statistics"))
                self.opened = OpenSearchView(self.cluster, State(state[0].stamp, statistics))
            return self.opened

    @property
    def claimed(self) -> bool:
        return self.receipts.exists()

    def claim(self, stamp: Stamp) -> None:
        self.receipts.touch()
        if not (state := self._state()) or not state[0].stamp.revision:  # nothing to lose
            return
        published, hit = state
        ours = published.receipt.encode() in self.receipts.read_bytes()
        if not ours or published.stamp.revision > stamp.revision:
            raise Unavailable(
                f"the index {self.cluster.alias} comes from another store, or a later copy of this"
                " one, and is left as it is. Check --db, name another index in the URL's path, or"
                f" delete {hit.index} from the cluster"
            )

    def update(
        self, changes: Iterable[Document | str], state: Callable[[], State], fresh: bool
    ) -> None:
        serving = held[1].index if (held := self._state()) else None
        with self.cluster.faults():
            self._sweep()
            if serving and not fresh:
                self._fill(serving, changes, state)
            elif fresh:
                self._swap(self._build(changes, state), serving)
            else:
                raise Unavailable(f"the index {self.cluster.alias} was deleted; run this again")

    def _build(self, changes: Iterable[Document | str], state: Callable[[], State]) -> str:
        index = f"{self.cluster.alias}.{os.urandom(6).hex()}"
        try:
            # With its replica from the start, so that it can lose a node as soon as it serves.
            self.cluster.client.indices.create(
                index=index, body=dsl.INDEX, wait_for_active_shards="all", request_timeout=WRITING
            )
            self._fill(index, changes, state)
        except BaseException:
            with suppress(OpenSearchException):  # the next update sweeps too
                self._sweep()
            raise
        return index

    def _fill(
        self, index: str, changes: Iterable[Document | str], state: Callable[[], State]
    ) -> None:
        self._bulk(index, map(_action, changes))
        self._bulk(index, [_state_action(state(), self._receipt())])
        copies = self.cluster.client.indices.refresh(index=index, request_timeout=WRITING)
        if copies["_shards"]["failed"] or not copies["_shards"]["successful"]:
            raise Unavailable(f"{self.cluster.name} could not refresh the index {index}")

    def _receipt(self) -> str:
        """On disk before the cluster has it, so that no crash can lock the store out."""
        receipt = os.urandom(8).hex()
        with self.receipts.open("a") as file:
            print(receipt, file=file, flush=True)
            os.fsync(file.fileno())
        return receipt

    def _swap(self, new: str, old: str | None) -> None:
        """One atomic step, so the alias always names one whole index and nothing is left over."""
        actions: list[Json] = [{"add": {"index": new, "alias": self.cluster.alias}}]
        actions += [{"remove_index": {"index": old}}] if old else []
        self.cluster.client.indices.update_aliases(
            body={"actions": actions}, request_timeout=WRITING
        )

    def _sweep(self) -> None:
        """Delete what unfinished rebuilds have left, which may hold mail since removed."""
        indices = self.cluster.client.indices
        for index, entry in indices.get_alias(index=f"{self.cluster.alias}.*").items():
            if GENERATION.fullmatch(index) and not entry["aliases"]:
                indices.delete(index=index, request_timeout=WRITING)

    def _bulk(self, index: str, actions: Iterable[Json]) -> None:
        failures = streaming_bulk(
            self.cluster.client,
            actions,
            max_chunk_bytes=BULK_BYTES,
            max_retries=3,  # of items that a busy cluster turns away
            raise_on_error=False,
            yield_ok=False,
            index=index,
            request_timeout=WRITING,
        )
        for _, failure in failures:
            (item,) = failure.values()
            if error := item.get("error"):  # deleting what was never published is none
                raise Unavailable(
                    f"{self.cluster.name} refused thread {item['_id']}: {error['type']}"
                    f" (HTTP {item['status']})"
                )


def _action(change: Document | str) -> Json:
    if isinstance(change, str):
        return {"_op_type": "delete", "_id": change}
    return {"_id": change.id, "_source": dsl.source(change)}


def _state_action(state: State, receipt: str) -> Json:
    publication = msgspec.json.encode(Publication(state.stamp, receipt))
    fields = {"publication": publication, "statistics": zlib.compress(state.statistics, 1)}
    return {"_id": STATE, "_source": {name: dsl.blob(value) for name, value in fields.items()}}


class OpenSearchView:
    """Asks by the alias, so it goes on working when a rebuild destroys the index it began on."""

    def __init__(self, cluster: Cluster, state: State) -> None:
        self.cluster = cluster
        self.state = state

    def candidates(self, queries: Sequence[tuple[Query, int]]) -> list[bytes]:
        searches = (_fetch(_threads(query), limit, "profile") for query, limit in queries)
        hits = (hit for found in _search(self.cluster, *searches) for hit in found.hits.hits)
        return list(dict.fromkeys(hit.blob("profile") for hit in hits))

    def page(
        self, query: Query, offset: int, limit: int, newest_first: bool
    ) -> tuple[int, list[bytes]]:
        # Replicas order ties differently, so without the id two pages could overlap.
        order = [{"time" if newest_first else "_score": "desc"}, {"id": "asc"}]
        paging = {"from": offset, "sort": order, "track_total_hits": True}
        (found,) = _search(self.cluster, _fetch(_threads(query), limit, "profile") | paging)
        return found.hits.total.value, [hit.blob("profile") for hit in found.hits.hits]

    def counts(self, field: TagField, query: Query, limit: int) -> dict[str, int]:
        counting = {"aggs": {"values": {"terms": {"field": field, "size": limit}}}}
        (found,) = _search(self.cluster, {"query": _threads(query), "size": 0} | counting)
        return {b["key"]: b["doc_count"] for b in found.aggregations["values"]["buckets"]}

    def posts(self, post: str) -> list[Post]:
        (found,) = _search(self.cluster, _fetch({"term": {"post": post}}, 1, "posts"))
        for hit in found.hits.hits:
            return msgspec.msgpack.decode(zlib.decompress(hit.blob("posts")), type=list[Post])
        return []


def _threads(query: Query) -> Json:
    return {"bool": {"must": dsl.native(query), "must_not": IS_STATE}}


def _fetch(query: Json, size: int, *fields: str) -> Json:
    only = {"docvalue_fields": fields, "stored_fields": "_none_", "track_total_hits": False}
    return {"query": query, "size": size} | only


def _search(cluster: Cluster, *searches: Json) -> list[Response]:
    """In one request. One that is caught by a swap of indexes, or a node's death, is sent again."""
    body = [line for search in searches for line in ({}, search)]
    with cluster.faults():
        for pause in PAUSES:
            time.sleep(pause)
            reply = cluster.client.msearch(body=body, index=cluster.alias)
            responses = msgspec.convert(reply, Responses).responses
            faults = [(each.status, each.error) for each in responses if each.error]
            if not faults:
                return responses
            status, error = faults[0]
            if status == 404 and error.get("index") == cluster.alias:
                raise NoIndex(f"{cluster.name} has no index {cluster.alias}")
        raise TransportError(status, "", {"error": error})
