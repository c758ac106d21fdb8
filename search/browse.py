"""Finding threads without a paste: by keyword, and by recurring error."""

from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from kb.errors import NotFound
from kb.identity import digest
from kb.lines import body
from search.engine import View
from search.profile import PROFILE
from search.query import Every, Tag
from search.reply import Result
from search.terms import terms

BEFORE, AFTER = 12, 36  # words around a keyword
MOST_MONTHS = 2400
TOGETHER = 0.8  # of an error's threads


class Recurring(Struct, frozen=True):
    id: str
    signature: str
    example: str  # a line as someone reported it
    threads: int
    years: dict[int, int]
    best: Result | None  # the newest thread that was solved, or else answered


def recurring(view: View, limit: int) -> list[Recurring]:
    """The commonest errors. One that nearly always comes with an earlier one is the same fault."""
    counts = view.counts("error", Every(), 2 * limit)
    listed: list[Recurring] = []
    covered: set[str] = set()
    for error in sorted(counts, key=lambda error: (-counts[error], error)):
        if counts[error] > 1 and error not in covered and len(listed) < limit:
            listed.append(recurring_error(view, error))
            beside = view.counts("error", Tag("error", error), limit)
            covered |= {e for e, both in beside.items() if both >= TOGETHER * counts.get(e, 0)}
    return listed


def recurring_error(view: View, error: str) -> Recurring:
    tag = Tag("error", error)
    total, newest = view.page(tag, 0, 1, newest_first=True)
    if not newest:
        raise NotFound(f"no recurring error has the id {error}")
    lines = PROFILE.decode(newest[0]).card().lines
    years: Counter[int] = Counter()
    for month, count in view.counts("month", tag, MOST_MONTHS).items():
        years[int(month[:4])] += count
    answered = (
        PROFILE.decode(profile).card().result
        for status in ("solved", "answered")
        for profile in view.page(Every((tag, Tag("status", status))), 0, 1, newest_first=True)[1]
    )
    line = next(line for line in lines if digest(line.error) == error)
    by_year = dict(sorted(years.items()))
    return Recurring(error, line.error, body(line.text), total, by_year, next(answered, None))


def with_excerpt(view: View, result: Result, wanted: tuple[str, ...]) -> Result:
    """Show the first place where the thread has one of the terms."""
    if not wanted or set(wanted) & set(terms(result.excerpt)):
        return result
    for post in view.posts(result.id):
        words = post.message.text.split()
        for at, word in enumerate(words):
            if any(term in wanted for term in terms(word)):
                near = [word for word in words[max(0, at - BEFORE) : at + AFTER] if word.strip(">")]
                return replace(result, excerpt=f"… {' '.join(word[:200] for word in near)} …")
    return result
