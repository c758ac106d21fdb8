"""Keyword queries: Whoosh's language, translated into the engines' own."""

import re
import warnings
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any, get_args

from kb.errors import BadRequest
from kb.identity import canonical_list
from kb.records import Status
from search import query as q
from search.terms import WORD, term, terms

with warnings.catch_warnings(action="ignore"):  # Python warns of Whoosh's source as it compiles it
    from whoosh import qparser
    from whoosh import query as tree

LONGEST = 1000  # characters
DEEPEST = 20  # parentheses
TEXT_FIELDS: dict[str, q.TextField] = {"text": "text", "subject": "subject"}
TEXT_FIELDS |= {"from": "author", "author": "author"}
TAG_FIELDS: dict[str, q.TagField] = {tag: tag for tag in get_args(q.TagField)}
HELP = "The fields are subject:, from:, date:, status:, version: and list:"
DATE = re.compile(r"(\d{4})(?:[-/.]?(\d\d?)(?:[-/.]?(\d\d?))?)?")
QUOTED = re.compile(r'"[^"]*"')
DANGLING = re.compile(r"(?:^|\()\s*(AND|OR)\b|\b(AND|OR|NOT)\s*(?:$|\)|(?:AND|OR)\b)")


def parse(text: str) -> tuple[q.Query, tuple[str, ...]]:
    """The query, and the terms to highlight."""
    _check(text)
    try:
        parsed = _parser().parse(text, normalize=False)
    except (qparser.QueryParserError, IndexError, AttributeError, AssertionError) as error:
        raise BadRequest("cannot read the query; check its operators and brackets") from error
    query = _translate(parsed)
    if query is None:
        raise BadRequest("the query has no words to search for")
    return query, tuple(dict.fromkeys(_wanted(query)))


@cache
def _parser() -> Any:
    plugins = [
        qparser.WhitespacePlugin(),
        # Not Sock::bind or http://host, which are words to search for.
        qparser.FieldsPlugin(r"(?<![\w:])(?P<text>[A-Za-z]+):(?![:/\s]|$)", remove_unknown=False),
        qparser.PhrasePlugin(),
        qparser.RangePlugin(),
        qparser.GtLtPlugin(),
        qparser.GroupPlugin(),
        qparser.OperatorsPlugin(),
    ]
    return qparser.QueryParser("text", None, plugins=plugins)


def _check(text: str) -> None:
    """Whoosh's parser guesses at these slips in silence, and its guess is rarely what was meant."""
    if len(text) > LONGEST:
        raise BadRequest(f"a keyword query may have {LONGEST} characters; paste a log as a search")
    bare = QUOTED.sub(" word ", text)
    if '"' in bare:
        raise BadRequest('a quotation mark is not closed; write a phrase as "two words"')
    if bare.count("(") != bare.count(")"):
        raise BadRequest("the parentheses do not pair up; put one that is text in quotation marks")
    if bare.count("(") + bare.count("NOT") > DEEPEST:
        raise BadRequest(f"a query may have {DEEPEST} groups and NOTs")
    if slip := DANGLING.search(bare):
        raise BadRequest(f"{slip[1] or slip[2]} lacks a word beside it, as in: hold OR held")


def _translate(node: Any) -> q.Query | None:
    if isinstance(node, tree.Term):
        return _leaf(node.fieldname, node.text)
    if isinstance(node, tree.Phrase):
        return _leaf(node.fieldname, " ".join(node.words))
    if isinstance(node, tree.TermRange):
        if node.fieldname.lower() != "date":
            raise BadRequest("only date: takes a range, as in date:[2014 TO 2016] or date:>2019")
        start = _dates(node.start)[bool(node.startexcl)] if node.start else q.UNDATED + 1
        end = _dates(node.end)[not node.endexcl] if node.end else None
        if end is not None and end <= start:
            raise BadRequest("the dates are in the wrong order; write the earlier one first")
        return q.Period(start, end)
    parts = tuple(part for child in node.children() if (part := _translate(child)))
    if not parts:
        return None
    if isinstance(node, tree.Not):
        return q.Every(without=parts)
    if isinstance(node, tree.AndNot):
        return q.Every(parts[:1], without=parts[1:])
    if isinstance(node, tree.AndMaybe):
        return q.Every((q.Either(parts),), parts[:1])
    return q.Either(parts) if isinstance(node, tree.Or) else q.Every(parts)


def _leaf(name: str, value: str) -> q.Query | None:
    name = name.lower()
    if name == "date":
        return q.Period(*_dates(value))
    if name == "status" and value.lower() not in get_args(Status):
        raise BadRequest(f"status: is one of {', '.join(get_args(Status))}, not {value}")
    if name == "list":
        return q.Tag("list", canonical_list(value))
    if name in TAG_FIELDS:
        return q.Tag(TAG_FIELDS[name], value.lower().removesuffix(".x").removesuffix(".*"))
    if name not in TEXT_FIELDS:
        raise BadRequest(f'there is no field {name}:. {HELP}; put other text in "quotation marks"')
    field = TEXT_FIELDS[name]
    if value.endswith("*") and WORD.fullmatch(value[:-1]):
        whole = q.Phrase(field, (term(value[:-1]),))  # the index holds stems, which may be shorter
        return q.Either((q.Prefix(field, value[:-1].casefold()), whole))
    # A lone name is found whole, in whatever case it was typed.
    found = [term(value)] if WORD.fullmatch(value) else terms(value)
    return q.Phrase(field, tuple(found)) if found else None


def _dates(text: str) -> tuple[int, int]:
    """When a year, month or day begins, and when the next one does."""
    try:
        if not (parts := DATE.fullmatch(text.strip())):
            raise ValueError
        year, month, day = (int(part or 1) for part in parts.groups())
        start = datetime(year, month, day, tzinfo=UTC)
        if parts[3]:
            end = start + timedelta(days=1)
        elif parts[2]:
            end = (start + timedelta(days=31)).replace(day=1)
        else:
            end = start.replace(year=year + 1)
    except (ValueError, OverflowError):
        raise BadRequest(
            f"cannot read the date {text}; write 2015, 2015-03 or 2015-03-27"
        ) from None
    return int(start.timestamp()), int(end.timestamp())


def _wanted(query: q.Query) -> list[str]:
    match query:
        case q.Phrase("text" | "subject", found):
            return list(found)
        case q.Either(parts) | q.Every(parts):
            return [found for part in parts for found in _wanted(part)]
    return []
