"""The pages that list threads: by keyword, by month and by recurring error."""

from typing import Annotated, Literal

from flask import Blueprint, Response, render_template
from msgspec import Meta, Struct
from msgspec.structs import asdict

from kb.errors import BadRequest, NotFound
from kb.records import Status
from search.reply import Page
from search.searcher import DEEPEST_PAGE
from web.public import Public, masked
from web.wire import arguments

PER_PAGE = 20
Year = Annotated[int, Meta(ge=1970, le=9998)]


class Listing(Struct, frozen=True):
    """All that a list of threads depends on, which its URL holds so that it can be shared."""

    q: str = ""
    status: Status | None = None
    list: str | None = None
    version: str | None = None
    since: Year | None = None
    until: Year | None = None
    sort: Literal["best", "newest"] | None = None
    page: Annotated[int, Meta(ge=1, le=DEEPEST_PAGE // PER_PAGE)] = 1

    def query(self) -> str:
        """The words and the filters, as one keyword query."""
        fields = {"status": self.status, "list": self.list, "version": self.version}
        filters = [f'{name}:"{_unquoted(value)}"' for name, value in fields.items() if value]
        if self.since or self.until:
            filters.append(f"date:[{self.since or 1970} TO {self.until or 9998}]")
        words = [f"({self.q})" if filters else self.q] if self.q else []
        return " AND ".join(filters + words)

    def at(self, page: int) -> dict[str, object]:
        """The arguments of another page's URL."""
        return {name: value for name, value in asdict(self).items() if value} | {"page": page}

    def pages(self, total: int) -> int:
        return -(-min(total, DEEPEST_PAGE) // PER_PAGE)


def _unquoted(value: str) -> str:
    return value.replace('"', "")


def blueprint(public: Public) -> Blueprint:
    pages = Blueprint("browse", __name__)

    def threads(query: str, listing: Listing, newest_first: bool = True) -> Page:
        return public.keywords(query, (listing.page - 1) * PER_PAGE, PER_PAGE, newest_first)

    @pages.get("/search")
    def keywords() -> Response:
        listing = arguments(Listing)
        found, problem = None, None
        try:
            if query := listing.query():
                found = threads(query, listing, listing.sort == "newest" or not listing.q)
        except BadRequest as error:
            problem = masked(str(error))
        page = render_template(
            "keywords.html",
            listing=listing,
            found=found,
            problem=problem,
            lists=sorted(filter(None, public.counts("list"))),
            size=public.size(),
        )
        return Response(page, 400 if problem else 200)

    @pages.get("/months")
    def months() -> str:
        counts = public.counts("month")
        years = sorted({month[:4] for month in counts if month}, reverse=True)
        return render_template("months.html", counts=counts, years=years, size=public.size())

    @pages.get("/months/<month>")
    def month(month: str) -> str:
        held = sorted(filter(None, public.counts("month")))
        if month not in held:
            raise NotFound("No thread began in that month.")
        listing = arguments(Listing)
        return render_template(
            "month.html",
            month=month,
            earlier=max((other for other in held if other < month), default=None),
            later=min((other for other in held if other > month), default=None),
            listing=listing,
            found=threads(f"date:{month}", listing),
        )

    @pages.get("/errors")
    def errors() -> str:
        recurring = public.recurring()
        years = [year for error in recurring for year in error.years]
        return render_template("errors.html", errors=recurring, years=years, size=public.size())

    @pages.get("/errors/<id>")
    def error(id: str) -> str:
        recurring = public.recurring_error(id)
        listing = arguments(Listing)
        found = threads(f"recurring:{recurring.id}", listing)
        return render_template("error.html", error=recurring, listing=listing, found=found)

    return pages
