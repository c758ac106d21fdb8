"""Finding a web archive's months and message pages, by where its links lead, not by its markup."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import quote

from bs4 import BeautifulSoup
from bs4.filter import SoupStrainer
from msgspec import Struct

from ingest.client import Client, PageError, Reply, path_within, resolve
from kb.errors import KbError
from kb.text import decode

FIRST_YEAR = 1980
MOST_INDEXES = 1000  # of a month; ends a server's endless "next page"
MONTH_FORMATS = ("%Y-%B", "%Y-%b", "%Y-%m", "%Y/%m", "%y%m", "%Y%m")
MONTH_PATH = re.compile(r"(\d{4}(?:[-/]?\d\d|-[A-Za-z]{3,9})?)(?:/[^/]*|\.txt(?:\.gz)?)?")
YEAR_PATH = re.compile(r"(\d{4})(?:/|/index\.s?html?|\.s?html?)?")
MESSAGE_PAGE = re.compile(r"(?:msg\d{5,9}|\d{6,9})\.s?html?")
INDEX_PAGE = re.compile(r"(?:index|threads?|maillist|date|[a-z]{1,20}\d{1,4})\.s?html?")
ARCHIVER = re.compile(rb"<!-- MHonArc v|Pipermail \d")
NOT_AN_ARCHIVE = "it may be a login page, or a layout other than MHonArc's and Pipermail's"


class Month(Struct, frozen=True):
    name: str  # YYYY-MM, or empty for an archive that is all in one folder
    url: str  # of its folder
    index: str  # the page to start from; empty if only the text is offered
    text: str = ""  # the address of Pipermail's file of the whole month


class Listing(Struct, frozen=True):
    pages: list[str]  # the addresses of a month's messages, oldest first
    failures: dict[str, PageError]  # the indexes that could not be read


def links(reply: Reply, folder: str) -> list[str]:
    """A page's links into a folder, relative to it."""
    if b"<" not in reply.data:  # Beautiful Soup would take it for a file's name, and warn
        return []
    anchors = BeautifulSoup(decode(reply.data), "lxml", parse_only=SoupStrainer("a", href=True))
    targets = (resolve(reply.url, str(anchor["href"])) for anchor in anchors("a", href=True))
    paths = (path_within(folder, target) for target in dict.fromkeys(targets))
    return [quote(path) for path in dict.fromkeys(paths) if path]


def months(client: Client, url: str, wanted: Iterable[str] = ()) -> list[Month]:
    """The months of the archive at an address, newest first, with any `wanted` unlinked ones."""
    try:
        top = client.enter(url)
        paths = links(top, client.root)
        if any(map(MESSAGE_PAGE.fullmatch, paths)):
            return [Month(month_name(client.root.split("/")[-2]), client.root, top.url)]
        if years := year_pages(paths):
            for url in (client.root + year for year in years):
                paths += links(client.get(url), client.root)
            paths = [path for path in paths if not YEAR_PATH.fullmatch(path)]
    except PageError as error:
        raise KbError(f"cannot read {url}: {error}") from error
    found = month_folders(paths)
    for name in set(wanted).difference(map(month_name, found)):
        path = f"{datetime.fromisoformat(f'{name}-01'):%Y-%B}/threads.shtml"  # as on condor-users
        with suppress(PageError):
            client.get(client.root + path)
            found |= month_folders([path])
    if not found:
        raise KbError(f"{top.url} links to no months or messages: {NOT_AN_ARCHIVE}")
    listed = (month(client.root, folder, paths) for folder, paths in found.items())
    return sorted(listed, key=lambda month: month.name, reverse=True)


def month_folders(paths: Iterable[str]) -> dict[str, list[str]]:
    """Each month's folder, with the links that lead to it or to its text."""
    found: dict[str, list[str]] = {}
    for path in paths:
        if (match := MONTH_PATH.fullmatch(path)) and month_name(match[1]):
            found.setdefault(match[1], []).append(path)
    return found


def year_pages(paths: Iterable[str]) -> list[str]:
    """2005/ is a year, unless a neighbour such as 0512/ shows that it means May 2020."""
    years = {path: int(match[1]) for path in paths if (match := YEAR_PATH.fullmatch(path))}
    plausible = range(FIRST_YEAR, datetime.now(UTC).year + 2)
    return list(years) if all(year in plausible for year in years.values()) else []


def month_name(folder: str) -> str:
    for form in MONTH_FORMATS:
        with suppress(ValueError):
            return f"{datetime.strptime(folder, form).replace(tzinfo=UTC):%Y-%m}"
    return ""


def month(root: str, folder: str, paths: list[str]) -> Month:
    url = f"{root}{folder}/"
    texts = [root + path for path in paths if path.startswith(f"{folder}.txt")]
    names = (path.removeprefix(f"{folder}/") for path in paths)
    index = url + next(filter(INDEX_PAGE.fullmatch, names), "") if len(texts) < len(paths) else ""
    return Month(month_name(folder), url, index, min(texts, key=len, default=""))


def is_message_page(url: str) -> bool:
    return MESSAGE_PAGE.fullmatch(url.rpartition("/")[2]) is not None


def listing(client: Client, month: Month) -> Listing:
    """Follows each index to the others, since a long month's are split into pages."""
    pages: set[str] = set()
    failures = {}
    indexes = [month.index] if month.index else []
    for index in indexes:
        try:
            reply = client.get(index)
            names = links(reply, month.url)
            listed = set(filter(MESSAGE_PAGE.fullmatch, names))
            more = [month.url + name for name in names if INDEX_PAGE.fullmatch(name)]
            more = [url for url in more if url not in indexes]
            if not (listed or more or ARCHIVER.search(reply.data)):
                raise PageError(f"lists no messages: {NOT_AN_ARCHIVE}")
            if len(indexes) > MOST_INDEXES:
                failures[index] = PageError(f"the month has more than {MOST_INDEXES} index pages")
                break
        except PageError as error:
            failures[index] = error
            continue
        pages |= listed
        if not (listed and month.text):  # each of Pipermail's indexes lists the whole month
            indexes += more
    in_order = sorted(pages, key=lambda name: (len(name), name))
    return Listing([month.url + name for name in in_order], failures)
