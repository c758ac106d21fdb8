"""A site's shared instance, asked through its JSON API."""

from typing import TypeVar
from urllib.parse import quote, urlencode

import msgspec
import urllib3

from corpus.notes import Note
from ingest.client import AGENT, PageError, body, cause, is_web_address
from kb.errors import BadRequest, KbError, NotFound, TooLarge, Unavailable
from kb.export import Record
from search.reply import Page, Reply, Request

T = TypeVar("T")

TIMEOUT = urllib3.Timeout(connect=10, read=120)  # seconds; a 16 MB log keeps a server busy
HEADERS = {"User-Agent": AGENT, "Accept": "application/json", "Content-Type": "application/json"}
FAULTS: dict[int, type[KbError]] = {400: BadRequest, 404: NotFound, 413: TooLarge}
LONGEST_COMPLAINT = 300  # characters


class Failure(msgspec.Struct):  # not web.wire's, which would import Flask
    error: str


class Remote:
    def __init__(self, url: str) -> None:
        if not is_web_address(url) or "?" in url or "#" in url:
            raise BadRequest("--server must be http(s)://HOST/PATH, with no password or query")
        self.url = url.strip().rstrip("/")
        self.pool = urllib3.PoolManager(headers=HEADERS, timeout=TIMEOUT, retries=False)

    def search(self, request: Request) -> Reply:
        return self._ask("search", Reply, msgspec.json.encode(request))

    def keywords(self, query: str, *, offset: int, limit: int) -> Page:
        asked = urlencode({"q": query, "offset": offset, "limit": limit})
        return self._ask(f"keywords?{asked}", Page)

    def note(self, id: str) -> Note:
        return self._ask(f"note/{quote(id, safe='')}", Note)

    def record(self, id: str) -> Record:
        return self._ask(f"thread/{quote(id, safe='')}", Record)

    def lacks_mail(self) -> bool:
        return False

    def _ask(self, route: str, kind: type[T], paste: bytes | None = None) -> T:
        """No redirect is followed: a paste goes only where the user said."""
        url, method = f"{self.url}/api/{route}", "POST" if paste else "GET"
        try:
            with self.pool.request(
                method, url, body=paste, redirect=False, preload_content=False
            ) as response:
                data = body(response)
        except urllib3.exceptions.HTTPError as error:
            raise Unavailable(f"cannot reach {self.url}: {cause(error)}") from error
        except PageError as error:
            raise Unavailable(f"{self.url}: {error}") from error
        if target := response.get_redirect_location():
            target = target.partition("/api/")[0][:LONGEST_COMPLAINT]
            raise KbError(
                f"{self.url} redirects to {target}; if you trust that, use it as --server"
            )
        try:
            if response.status == 200:
                return msgspec.json.decode(data, type=kind)
            complaint = msgspec.json.decode(data, type=Failure).error[:LONGEST_COMPLAINT]
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise Unavailable(
                f"{self.url} does not answer as condor-kb does (HTTP status {response.status})"
            ) from None
        raise FAULTS.get(response.status, Unavailable)(f"{self.url}: {complaint}")
