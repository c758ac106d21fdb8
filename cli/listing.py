"""Results as a list."""

from collections.abc import Iterator

from cli.layout import BLANK, INDENT, Screen, clipped
from cli.terminal import Row, Span
from search.reply import Page, Result
from web.wording import counted, subject


def title(result: Result) -> str:
    return result.subject if result.kind == "note" else subject(result.subject)


def facts(result: Result) -> list[str]:
    """What tells a reader how far to trust a thread."""
    if result.kind == "note":
        return []
    version = result.version and f"HTCondor {result.version}"
    return [fact for fact in (result.status, (result.date or "")[:10], version) if fact]


def listing(page: Page, number: int, limit: int, screen: Screen, show: str) -> Iterator[Row]:
    """One page of a keyword search."""
    first, pages = (number - 1) * limit + 1, -(-page.total // limit)
    if not page.total:
        yield [Span("No thread matches.", "bold")]
    elif not page.results:
        yield [Span(f"There is no page {number}; the last is {pages}.", "bold")]
    else:
        shown = f", showing {first} to {first + len(page.results) - 1}" * (pages > 1)
        yield [Span(counted(page.total, "thread") + shown, "bold")]
        for result in page.results:
            yield BLANK
            heading = clipped(title(result), screen.width - len(result.id) - len(INDENT))
            yield [Span(result.id, "code"), Span(INDENT), Span(heading, "bold")]
            yield [
                Span(INDENT + ", ".join(filter(None, [*facts(result), result.list_name])), "faint")
            ]
            yield from screen.wrap(clipped(result.excerpt, 2 * screen.width - 20), indent=INDENT)
        yield BLANK
        yield [Span("Read one: ", "faint"), Span(f"{show} ID", "code")]
        if number < pages:
            yield [Span("Next page: ", "faint"), Span(f"--page {number + 1}", "code")]
