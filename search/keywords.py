"""Keyword queries: Whoosh's language, translated into the engines' own."""

import re
import warnings
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any, get_args

from kb.errors import BadRequest
from kb.identity import canonical_list
from kb.lines import LOOK_ALIKES
from kb.records import Status
from search import query as q
from search.terms import IRREGULAR, WORD, folded, term, terms

with warnings.catch_warnings(action="ignore"):  # Python warns of Whoosh's source as it compiles it
    from whoosh import qparser
    from whoosh import query as tree

LONGEST = 1000  # characters
DEEPEST = 20  # parentheses
ANYWHERE = "*"  # the field of a word that names none; it cannot be typed
TEXT_FIELDS: dict[str, q.TextField] = {ANYWHERE: "text", "subject": "subject"}
TEXT_FIELDS |= {"from": "author", "author": "author"}
HELP = "The fields are subject:, from:, date:, status:, version: and list:"
DATE = re.compile(r"(\d{4})(?:[-/.]?(\d\d?)(?:[-/.]?(\d\d?))?)?")
VERSION = re.compile(r"(\d+(?:\.\d+){0,2})(?:\.[xX*])*")
GUILLEMETS = str.maketrans("«»", '""')
QUOTED = re.compile(r'"[^"]*"')
DANGLING = re.compile(r"(?:^|\()\s*(AND|OR)\b|\b(AND|OR|NOT)\s*(?:$|\)|(?:AND|OR)\b)")
EMPTY_FIELD = re.compile(
    r"(?<![^\s(])(subject|from|author|date|status|version|list):[<>=]*(?=[\s)]|$)", re.IGNORECASE
)
NO_COLON = re.compile(r"(?<![^\s(])date\s*[<>=]+\s*\d", re.IGNORECASE)
# To a search engine -hold means "without hold", and to condor_q nearly the opposite.
MINUS = re.compile(r"(?<![^\s(])[-!](?=[^\W\d]|[(\"])([\w:.-]*)")
DAEMON = r"shadow|starter|schedd|startd|master|collector|negotiator|dagman|gridmanager|procd|credd"
COMMAND = re.compile(rf"\bcondor_(?!(?:{DAEMON})\b)\w+ [^()]*")
INNER_STAR = re.compile(r"\*\w|\w\*")
# What the stemmer takes off or respells. It takes several in turn, so some are compounds.
ENDINGS = re.findall(
    r"\w+",
    """e es ed eed ing y ies ied ying ly edly ingly er ers al ally ality alism alize ic ical ically
    icity icate ication ate ately ation ational ator ative atively ion ional ionally ionality able
    ably ability ible ibly ibility ility ance ancy ant antly ence ency ent ently ment mental ement
    ism ity ive ively ivity iveness ize izer ization izable ous ously ousness ful fully fulness
    ness iness ily iful ier ogy ogist""",
)


def parse(text: str) -> tuple[q.Query, tuple[str, ...]]:
    """The query, and the terms to highlight."""
    text = text.translate(LOOK_ALIKES | GUILLEMETS)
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
        qparser.OperatorsPlugin(AndNot=None, AndMaybe=None, Require=None),
    ]
    return qparser.QueryParser(ANYWHERE, None, plugins=plugins)


def _check(text: str) -> None:
    """Whoosh's parser guesses at these slips in silence, and its guess is rarely what was meant."""
    if len(text) > LONGEST:
        raise BadRequest(f"a keyword query may have {LONGEST} characters; paste a log as a search")
    bare = QUOTED.sub('""', text)
    if text.count('"') % 2:
        raise BadRequest('a quotation mark is not closed; write a phrase as "two words"')
    if bare.count("(") != bare.count(")"):
        raise BadRequest("the parentheses do not pair up; put one that is text in quotation marks")
    if bare.count("(") + bare.count("NOT") > DEEPEST:
        raise BadRequest(f"a query may have {DEEPEST} groups and NOTs")
    if slip := DANGLING.search(bare):
        raise BadRequest(f"{slip[1] or slip[2]} lacks a word beside it, as in: hold OR held")
    if slip := EMPTY_FIELD.search(bare):
        raise BadRequest(
            f"{slip[0]} needs its value next, with no space, as in subject:shadow or date:>2019;"
            ' put other text in "quotation marks"'
        )
    if NO_COLON.search(bare):
        raise BadRequest("date needs a colon, as in date:2015 or date:>2019")
    if slip := MINUS.search(COMMAND.sub("", bare)):
        word = slip[1] or "..."
        raise BadRequest(
            f'write NOT {word} to leave it out, or "{slip[0][0]}{word}" to search for it'
        )


def _translate(node: Any) -> q.Query | None:
    if isinstance(node, tree.Term):
        return _leaf(node.fieldname, node.text, quoted=False)
    if isinstance(node, tree.Phrase):
        return _leaf(node.fieldname, " ".join(node.words), quoted=True)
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
    return q.Either(parts) if isinstance(node, tree.Or) else q.Every(parts)


def _leaf(name: str, value: str, quoted: bool) -> q.Query | None:
    if not (field := TEXT_FIELDS.get(name.lower())):
        return _filter(name, value)
    if value.endswith("*") and WORD.fullmatch(value[:-1]):
        return _beginning(field, value[:-1])
    if not quoted and INNER_STAR.search(value):
        raise BadRequest(f'* can only end a plain word, as in kerb*; or search for "{value}"')
    # A lone name is found whole, in whatever case it was typed.
    found = [term(value)] if WORD.fullmatch(value) else terms(value)
    return q.Phrase(field, tuple(found)) if found else None


def _filter(name: str, value: str) -> q.Query:
    match name.lower():
        case "date":
            return q.Period(*_dates(value))
        case "status":
            if value.lower() not in get_args(Status):
                raise BadRequest(f"status: is one of {', '.join(get_args(Status))}, not {value}")
            return q.Tag("status", value.lower())
        case "version":
            if not (version := VERSION.fullmatch(value)):
                raise BadRequest(f"cannot read the version {value}; write 8, 8.8 or 8.8.5")
            return q.Tag("version", version[1])
        case "list":
            if "*" in value:
                raise BadRequest("list: takes a whole name, as in list:condor-users")
            return q.Tag("list", canonical_list(value))
        case "recurring":  # not error:, which logs are full of
            return q.Tag("error", value.lower())
    raise BadRequest(f'there is no field {name}:. {HELP}; put other text in "quotation marks"')


def _beginning(field: q.TextField, typed: str) -> q.Query:
    """The index holds stems, so "configura" must be completed to be found as "configur"."""
    start = folded(typed)
    words = [word for word in IRREGULAR if word.startswith(start)] + [
        start + ending[begun:]
        for ending in ENDINGS
        for begun in range(len(ending))
        if start.endswith(ending[:begun])
    ]
    stems = {term(start)} | {stem for stem in map(term, words) if not stem.startswith(start)}
    return q.Either((q.Prefix(field, start), *(q.Phrase(field, (s,)) for s in sorted(stems))))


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
