"""The one facade that the CLI and the web both search through."""

import time
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

from corpus import notes as corpus
from corpus.notes import Note
from kb.errors import BadRequest, KbError, NotFound, TooLarge, Unavailable
from kb.records import Thread
from search import browse, index, results
from search.browse import Recurring
from search.candidates import candidates, filters
from search.engine import Engine, View
from search.notebook import Notebook
from search.paste import Paste
from search.profile import PROFILE
from search.query import Every, Phrase
from search.rank import Ranked, rank
from search.rarity import Rarity, word_hashes
from search.reply import MOST_RESULTS, PASTE_LIMIT, Page, Reply, Request, Result
from search.words import Words

DEEPEST_PAGE = 10_000  # results; OpenSearch's own default limit
RELATED = 5


class Searcher:
    """Safe to share between threads. Each call sees the latest whole index."""

    def __init__(self, engine: Engine, notes: Path | None = None) -> None:
        self.engine = engine
        try:
            self.notes = corpus.load(notes)
        except corpus.NoteError as error:
            raise KbError(str(error)) from error
        self._rarity: tuple[View, Rarity] | None = None

    @cached_property
    def notebook(self) -> Notebook:
        return Notebook(self.notes)

    def rankings(self, request: Request) -> tuple[Paste, list[Ranked]]:
        """The notes and the candidate threads, scored."""
        _check(request)
        before = _seconds(request.before) if request.before else None
        now = int(time.time()) if before is None else before
        view = None if request.only == "notes" else self.view()
        rarity = self.rarity(view)
        paste = Paste(request.text, self.notebook, rarity)
        words = Words(paste.as_question(request.text), rarity, partial(self._exists, view))
        pools = [] if request.only == "threads" else [self.notebook.pool]
        if view:
            limits = filters(before, request.list_name)
            pools.append(candidates(view, rarity, words, paste, limits, now, request.limit))
        return paste, rank(words, paste, pools, now) if pools else []

    def search(self, request: Request) -> Reply:
        return results.reply(request, *self.rankings(request))

    def _exists(self, view: View | None, term: str) -> bool:
        if word_hashes([term])[0] in self.notebook.pool.words.hashes:
            return True
        return bool(view and view.page(Phrase("text", (term,)), 0, 1, newest_first=False)[0])

    def view(self) -> View | None:
        view = self.engine.view()
        if view and view.state.stamp.version != index.version():
            raise Unavailable("the index is from another version of condor-kb; run `reindex`")
        return view

    def rarity(self, view: View | None) -> Rarity:
        """The notes count too, so that a small archive still tells common words from rare."""
        if view is None:
            return self.notebook.rarity
        if not (known := self._rarity) or known[0] is not view:
            rarity = Rarity(view.state.statistics)
            rarity.counts += self.notebook.rarity.counts
            known = self._rarity = view, rarity
        return known[1]

    def keywords(
        self, query: str, *, offset: int = 0, limit: int = 10, newest_first: bool = False
    ) -> Page:
        from search.keywords import parse  # Whoosh is slow to import

        if not (0 < limit <= MOST_RESULTS and 0 <= offset <= DEEPEST_PAGE - limit):
            raise BadRequest(f"a page has 1 to {MOST_RESULTS} of the first {DEEPEST_PAGE} results")
        parsed, wanted = parse(query)
        if not (view := self.view()):
            return Page(total=0, results=(), terms=wanted)
        total, profiles = view.page(parsed, offset, limit, newest_first or not wanted)
        found = (PROFILE.decode(profile).card().result for profile in profiles)
        shown = tuple(browse.with_excerpt(view, result, wanted) for result in found)
        return Page(total=total, results=shown, terms=wanted)

    def thread(self, id: str) -> Thread:
        from kb.derive import derive

        if not (view := self.view()) or not (posts := view.posts(id)):
            raise NotFound(f"no thread has the id {id}")
        return derive(posts)

    def note(self, id: str) -> Note:
        for note in self.notes:
            if note.id == id:
                return note
        raise NotFound(f"no note has the id {id}")

    def related(self, to: Note | Thread) -> tuple[Result, ...]:
        """Notes and threads that are likely to be about the same fault."""
        if isinstance(to, Note):
            text = "\n\n".join(wording.text for wording in to.messages)
        else:
            text = f"{to.subject}\n\n{to.problem}"
        if not text.strip():
            return ()
        found = self.search(Request(text[: PASTE_LIMIT // 100], 2 * RELATED)).results
        return tuple(r for r in found if r.id != to.id and r.confidence != "weak")[:RELATED]

    def size(self) -> int:
        return view.page(Every(), 0, 1, newest_first=False)[0] if (view := self.view()) else 0

    def counts(self, field: Literal["month", "list", "status"]) -> dict[str, int]:
        view = self.view()
        return dict(sorted(view.counts(field, Every(), browse.MOST_MONTHS).items())) if view else {}

    def recurring(self, limit: int = 50) -> list[Recurring]:
        return browse.recurring(view, limit) if (view := self.view()) else []

    def recurring_error(self, id: str) -> Recurring:
        if not (view := self.view()):
            raise NotFound(f"no recurring error has the id {id}")
        return browse.recurring_error(view, id)


def _check(request: Request) -> None:
    if len(request.text) > PASTE_LIMIT or len(request.text.encode(errors="replace")) > PASTE_LIMIT:
        raise TooLarge(f"a paste may have {PASTE_LIMIT >> 20} MB; send the end of the log")
    if not request.text.strip():
        raise BadRequest("there is nothing to search for: the paste is empty")
    if not 0 < request.limit <= MOST_RESULTS:
        raise BadRequest(f"the limit must be from 1 to {MOST_RESULTS}")


def _seconds(text: str) -> int:
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise BadRequest(
            f"`before` must be ISO 8601, as in 2015-03-27T12:00Z, not {text}"
        ) from None
    # Rounded up, so that "strictly before" holds for a time with a fraction too.
    return -int(-(moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() // 1)
