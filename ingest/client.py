"""A polite HTTP client that stays within one web archive."""

import time
from collections.abc import Callable
from importlib.metadata import version
from urllib.parse import unquote, urldefrag, urljoin, urlsplit
from urllib.robotparser import RobotFileParser

from msgspec import Struct
from urllib3 import BaseHTTPResponse, HTTPHeaderDict, PoolManager, Retry
from urllib3.exceptions import HTTPError, MaxRetryError, ResponseError
from urllib3.util import parse_url

from kb.errors import BadRequest, KbError, Unavailable

AGENT = f"condor-kb/{version('condor-kb')}"
SIZE_LIMIT = 64 * 2**20  # bytes: room for the largest message once it is escaped as HTML
SILENCE_LIMIT = 30  # seconds without a byte
REPLY_LIMIT = 600  # seconds for a whole reply
WAIT_LIMIT = 900  # the longest Retry-After that is worth sitting out, in seconds
RETRIES = 4
REDIRECTS = 5
PASSING_FAULTS = (408, 429, 500, 502, 503, 504)


class PageError(KbError):
    """One address could not be read. Others may be."""


class Unreachable(PageError):
    """The fault may pass, but has outlasted the retries."""


class Withheld(PageError):
    """The site works, but this page is not to be had, so trying again soon will not help."""


class Missing(Withheld):
    """The server says that there is no such page."""


class Reply(Struct, frozen=True):
    url: str
    status: int
    headers: HTTPHeaderDict
    data: bytes


class Client:
    """Keeps to a rate and to robots.txt on every request, retries and redirects included."""

    def __init__(self, rate: float) -> None:
        self.pool = PoolManager(headers={"User-Agent": AGENT}, timeout=SILENCE_LIMIT)
        self.interval = 1 / rate
        self.last_request = float("-inf")
        self.robots: dict[str, RobotFileParser] = {}
        self.root = ""

    def close(self) -> None:
        self.pool.clear()

    def enter(self, url: str) -> Reply:
        """Fetch the top page. The folder that it turns out to be in is the archive."""
        if not is_web_address(url):
            raise BadRequest("the archive's address must be http(s)://HOST/..., with no password")
        reply = self._page(resolve("", url), is_web_address)
        self.root = urljoin(reply.url, ".")
        return reply

    def get(self, url: str) -> Reply:
        if path_within(self.root, url) is None:
            raise Withheld("is outside the archive")
        return self._page(url, lambda target: path_within(self.root, target) is not None)

    def _page(self, url: str, inside: Callable[[str], bool]) -> Reply:
        for _ in range(REDIRECTS + 1):
            if not self._rules(url).can_fetch(AGENT, url):
                raise Withheld("the site's robots.txt forbids fetching it")
            reply = self._request(url)
            if reply.status == 200:
                return reply
            if not (url := redirect(reply)):
                fault = Missing if reply.status in (404, 410) else PageError
                hint = ": it needs a login, or refuses crawlers" * (reply.status in (401, 403))
                raise fault(f"HTTP status {reply.status}{hint}")
            if not inside(url):
                raise PageError(f"redirects out of the archive, to {url.partition('?')[0]!r}")
        raise PageError("too many redirects")

    def _rules(self, url: str) -> RobotFileParser:
        """As in RFC 9309: an absent robots.txt allows all, and an unreachable one nothing."""
        site = urljoin(url, "/")
        if site not in self.robots:
            try:
                reply = self._request(f"{site}robots.txt")
                for _ in range(REDIRECTS):
                    if path_within(site, target := redirect(reply)) is not None:
                        reply = self._request(target)
            except PageError as error:
                raise Unavailable(f"cannot read {site}robots.txt: {error}") from error
            text = reply.data.decode("utf-8-sig", "replace") if reply.status == 200 else ""
            self.robots[site] = rules = RobotFileParser()
            rules.parse(text.splitlines())
            self.interval = max(self.interval, float(rules.crawl_delay(AGENT) or 0))
        return self.robots[site]

    def _request(self, url: str) -> Reply:
        """Retry is driven from here, since the pool would neither pace it nor retry a cut body."""
        retry = Retry(RETRIES, status_forcelist=PASSING_FAULTS, backoff_factor=2 * self.interval)
        while True:
            time.sleep(max(0, self.last_request + self.interval - time.monotonic()))
            self.last_request = time.monotonic()
            try:
                with self.pool.request(
                    "GET", url, retries=False, redirect=False, preload_content=False
                ) as response:
                    if not retry.is_retry("GET", response.status):
                        return Reply(url, response.status, response.headers, body(response))
                # Sat out after the last try too: it holds for the next page as well.
                if (pause := retry.get_retry_after(response) or 0) > WAIT_LIMIT:
                    raise Unavailable(f"{url} asks for a pause of {pause:.0f} s. Sync again later")
                time.sleep(pause)
                failure: HTTPError = ResponseError(f"HTTP status {response.status}")
            except HTTPError as error:
                failure = error
            try:
                retry = retry.increment("GET", url, error=failure)
            except MaxRetryError:
                raise Unreachable(f"gave up after {RETRIES + 1} tries: {cause(failure)}") from None
            retry.sleep()


def body(response: BaseHTTPResponse) -> bytes:
    """The limits count what arrives, whatever the headers promise."""
    data = bytearray()
    deadline = time.monotonic() + REPLY_LIMIT
    while chunk := response.read1(2**16):
        data += chunk
        if len(data) + (response.length_remaining or 0) > SIZE_LIMIT:
            raise Withheld(f"the reply is larger than {SIZE_LIMIT // 2**20} MB")
        if time.monotonic() > deadline:
            raise Unreachable(f"the reply took more than {REPLY_LIMIT} s")
    return bytes(data)


def cause(error: HTTPError) -> str:
    """The system's own words, such as "Connection refused", without urllib3's wrapping."""
    return str(error.__cause__ or error)


def redirect(reply: Reply) -> str:
    """Where a reply sends the client, if anywhere."""
    moved = reply.status in BaseHTTPResponse.REDIRECT_STATUSES and "Location" in reply.headers
    return resolve(reply.url, reply.headers["Location"]) if moved else ""


def resolve(page: str, link: str) -> str:
    """A link as the server would be asked for it, or "" for one that is no address."""
    try:
        return parse_url(urldefrag(urljoin(page, link.strip())).url).url
    except ValueError:
        return ""


def is_web_address(url: str) -> bool:
    """Not with a password, which would end up in every message's link."""
    parts = urlsplit(resolve("", url))
    return parts.scheme in ("http", "https") and bool(parts.hostname) and "@" not in parts.netloc


def path_within(folder: str, url: str) -> str | None:
    """An address relative to a folder, if it is inside. Sites mix http and https in their links."""
    if not is_web_address(url):
        return None
    outer, inner = urlsplit(folder), urlsplit(url)
    path, prefix = unquote(inner.path), unquote(outer.path)
    climbs = ".." in path.replace("\\", "/").split("/")
    if inner.netloc != outer.netloc or climbs or not path.startswith(prefix):
        return None
    return path.removeprefix(prefix)
