"""A search's reply, on one screen."""

from collections.abc import Iterator
from itertools import groupby

from cli.layout import BLANK, INDENT, Screen, clipped, code_name
from cli.listing import facts, title
from cli.terminal import Row, Span, Style
from kb.lines import HEADER
from search.reply import Answer, Error, Reply, Result, Verdict

VERDICT_STYLES: dict[Verdict, Style] = {"found": "good", "healthy": "good", "unsure": "doubtful"}
MARGIN = 11  # columns, for labels
MOST_ITEMS = 4  # codes, errors, harmless lines or other results
FEWEST_FIX_ROWS = 5


def diagnosis(reply: Reply, screen: Screen, show: str, whole: bool) -> list[Row]:
    """The lists shrink until the fix fits, and only then is the fix cut.

    With `whole`, every result is listed, however many screens that takes.
    """
    best = reply.lead
    head = screen.wrap(reply.summary, VERDICT_STYLES.get(reply.verdict, "bold"))
    fix: list[Row] = []
    if best and best.answer:
        head += [BLANK, *heading(best, best.answer, screen), BLANK]
        fix = passage(best, best.answer, screen)
    more: list[Row] = (
        [[Span(f"{INDENT}More: ", "faint"), Span(f"{show} {best.id}", "code")]] if best else []
    )
    others = [result for result in reply.results if result is not best]
    if not whole:  # beside a fix or a clean bill of health, a weak match is only noise
        noise = "weak" if best or reply.verdict == "healthy" else None
        others = [result for result in others if result.confidence != noise]
    for most in range(MOST_ITEMS, 0, -1):
        details = blocks(evidence(reply, best, screen, most), errors(reply, screen, most))
        few = most - 1 if len(reply.errors) > 1 else most  # a further error matters more
        shown = {span.text for row in details for span in row}
        fresh = [result for result in others if result.id not in shown]
        listed = blocks(results(others if whole else fresh[:few], best, screen, show))
        room = screen.height - screen.rows_taken(
            [*head, *more, *details, *([] if whole else listed)]
        )
        if screen.rows_taken(fix) <= room:
            break
    return [*head, *cut(fix, max(room, FEWEST_FIX_ROWS), screen), *more, *details, *listed]


def blocks(*parts: Iterator[Row]) -> list[Row]:
    return [row for part in map(list, parts) if part for row in (BLANK, *part)]


def heading(best: Result, answer: Answer, screen: Screen) -> Iterator[Row]:
    label = "Likely fix" if best.confidence == "strong" else "Possible fix"
    yield from screen.wrap(clipped(f"{label}: {title(best)}", 2 * screen.width - 20), "bold")
    source = answer.why
    if best.kind == "thread":
        reply = f"a reply by {clipped(answer.author, 40)}" if answer.author else "a reply"
        source = f"{'a quote in ' * answer.quoted}{reply} ({', '.join(facts(best))}): {answer.why}"
    yield from screen.wrap(f"A {best.confidence} match, from {source}.", "faint")
    if best.outdated:
        yield from screen.wrap(
            "That version is far older than yours; check the manual.", "doubtful"
        )


def passage(best: Result, answer: Answer, screen: Screen) -> list[Row]:
    if best.kind == "note":
        return list(screen.note_text(answer.text))
    from kb.zones import split  # slow to import, and a note does not need it

    zones = split(answer.text.strip("\n"))
    return [row for zone in zones for row in screen.mail_text(zone.text, zone.kind)]


def cut(rows: list[Row], room: int, screen: Screen) -> list[Row]:
    """Drops blank lines first, then the end. Half of a block of commands would mislead."""
    if screen.rows_taken(rows) <= room:
        return rows
    rows = [row for row in rows if row]
    if screen.rows_taken(rows) <= room:
        return rows
    kept: list[Row] = []
    for is_code, run in groupby(rows, key=lambda row: row[0].style == "code"):
        for piece in [list(run)] if is_code else [[row] for row in run]:
            if screen.rows_taken(kept + piece) >= room:
                return [*kept, [Span(f"{INDENT}[...]", "faint")]]
            kept += piece
    return kept


def message(line: str) -> str:
    """A log line without its time stamp and pid, which would take half of the row."""
    header = HEADER.match(line := line.strip())
    return (header and line[header.end() :]) or line


def evidence(reply: Reply, best: Result | None, screen: Screen, most: int) -> Iterator[Row]:
    lines = 2 if most > 2 else 1
    for pair in best.matched_lines[:1] if best else ():
        yield from screen.labelled("Your line".ljust(MARGIN), message(pair.query), lines)
        label = "In a quote" if pair.quoted else "Matched"
        yield from screen.labelled(label.ljust(MARGIN), message(pair.match), lines)
    # A hold's subcode is often an errno that the text gives as well.
    distinct = {(code.number, code.name): code for code in reply.codes}
    for n, code in enumerate(list(distinct.values())[: max(most, 2)]):
        meaning = clipped(f"{code_name(code)}: {code.meaning}", lines * (screen.width - MARGIN - 6))
        yield from screen.labelled(("" if n else "Codes").ljust(MARGIN), meaning, lines)
    for n, line in enumerate(() if best else reply.harmless[:most]):
        yield from screen.labelled(("" if n else "Harmless").ljust(MARGIN), message(line))


def errors(reply: Reply, screen: Screen, most: int) -> Iterator[Row]:
    """One fault is often logged in several wordings, so errors that lead somewhere new go first."""
    total = len(reply.errors)
    if total < 2:
        return
    seen = set()
    news: list[tuple[Error, Result | None]] = []
    echoes: list[tuple[Error, Result | None]] = []
    for error in reply.errors:
        match = next((each for each in error.results if each.confidence != "weak"), None)
        (echoes if match and match.id in seen else news).append((error, match))
        seen.add(match and match.id)
    shown = (news + echoes)[: most + 1]
    rest = f" ({len(shown)} shown; --json has all)" * (len(shown) < total)
    yield [Span(f"{total} distinct errors", "bold"), Span(rest, "faint")]
    for error, match in shown:
        count = f"{error.count:,}x".rjust(6) + " "
        yield from screen.labelled(count, message(error.line))
        if match and match.id != reply.fix and (most > 1 or (error, match) in news):
            yield entry(match, " " * len(count), screen)


def results(others: list[Result], best: Result | None, screen: Screen, show: str) -> Iterator[Row]:
    if not others:
        return
    all_weak = all(result.confidence == "weak" for result in others)
    name = "Other results" if best else "Weak matches" if all_weak else "Closest results"
    yield [Span(name, "bold"), Span(", to read with ", "faint"), Span(f"{show} ID", "code")]
    yield from (entry(result, INDENT, screen) for result in others)


def entry(result: Result, indent: str, screen: Screen) -> Row:
    about: list[str] = [result.confidence]
    if result.kind == "thread":
        about += filter(None, [result.status, (result.date or "")[:4]])
    tail = f" ({', '.join(about)})"
    room = screen.width - len(f"{indent}{result.id}{INDENT}{tail}")
    name = Span(INDENT + clipped(title(result), room))
    return [Span(indent), Span(result.id, "code"), name, Span(tail, "faint")]
