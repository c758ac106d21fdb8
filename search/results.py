"""From scored candidates to a reply: results, the likely fix, and the distinct errors."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from kb import codes, htcondor
from search import confidence
from search.confidence import LEVELS, POSSIBLE
from search.paste import Paste
from search.profile import SHOWN
from search.rank import Ranked
from search.reply import SUMMARIES, Error, MatchedLine, Reply, Request, Result, Verdict

MOST_MATCHED_LINES, MOST_HARMLESS, RESULTS_PER_ERROR = 4, 10, 3
MOST_NOTES = 3  # beside threads
SHOWN_LIKENESS = 0.45
MIDDLING = 6.0  # the score that is reported as 0.5


class Choice(NamedTuple):
    ranked: Ranked
    n: int
    level: int

    @property
    def score(self) -> float:
        return float(self.ranked.scores[self.n])


def reply(request: Request, paste: Paste, rankings: Sequence[Ranked]) -> Reply:
    version = next(iter(htcondor.versions(request.text)), None)

    def shown(choices: list[Choice], line: int | None = None) -> tuple[Result, ...]:
        return tuple(_result(paste, choice, version, line) for choice in choices)

    results = shown(_choose(rankings, request))
    errors = tuple(
        Error(
            paste.lines[line].text[:SHOWN],
            paste.lines[line].signature,
            count,
            shown(_choose_for(rankings, line), line),
        )
        for line, count in paste.errors.items()
    )
    surest = max((LEVELS.index(result.confidence) for result in results), default=0)
    verdict: Verdict = "healthy" if paste.healthy else ("unknown", "unsure", "found")[surest]
    fixes = [r for r in results if r.answer and r.confidence == LEVELS[surest] != "weak"]
    if surest == POSSIBLE:  # too unsure to pass over a note that ranks higher
        passed = [result for result in results if result.kind == "note"][1:]
        fixes = [result for result in fixes if result not in passed]
    # A note gives today's fix, where a thread gives that of its time.
    fixes.sort(key=lambda r: (r.kind == "note", r.score), reverse=True)
    return Reply(
        verdict=verdict,
        summary=SUMMARIES[verdict],
        results=results,
        fix=fixes[0].id if fixes else None,
        errors=errors,
        harmless=tuple(line[:SHOWN] for line in paste.harmless[:MOST_HARMLESS]),
        codes=tuple(codes.decode(request.text)),
        version=version,
    )


def _choose(rankings: Sequence[Ranked], request: Request) -> list[Choice]:
    def best(ranked: Ranked) -> Iterator[Choice]:
        related = (ranked.signals["words present"] > 0) | (ranked.signals["best line"] > 0)
        most = MOST_NOTES if ranked.pool.notes and _has_threads(rankings) else request.limit
        order = np.argsort(-ranked.scores, kind="stable")
        for n in order[related[order]][:most]:
            yield Choice(ranked, int(n), int(ranked.levels[n]))

    return _merged([list(best(ranked)) for ranked in rankings])[: request.limit]


def _choose_for(rankings: Sequence[Ranked], line: int) -> list[Choice]:
    """One error's own results: its note, and the threads that have the same line."""
    chosen = []
    for ranked in rankings:
        strength = ranked.strength[line]
        levels = confidence.of_line(ranked.pool, strength)
        order = np.lexsort((-ranked.scores, -strength.round(2)))
        most = 1 if ranked.pool.notes else RESULTS_PER_ERROR
        chosen += [Choice(ranked, int(n), int(levels[n])) for n in order[:most] if levels[n]]
    return sorted(chosen, key=lambda choice: -choice.level)[:RESULTS_PER_ERROR]


def _has_threads(rankings: Sequence[Ranked]) -> bool:
    return any(len(ranked.pool) and not ranked.pool.notes for ranked in rankings)


def _merged(lists: list[list[Choice]]) -> list[Choice]:
    """By score, but the best thread and the best note lead side by side if they are as sure."""
    firsts = [each[0] for each in reversed(lists) if each]
    surest = max([POSSIBLE, *(choice.level for choice in firsts)])
    leaders = [choice for choice in firsts if choice.level == surest]
    rest = [choice for each in lists for choice in each if not any(choice is x for x in leaders)]
    return leaders + sorted(rest, key=lambda choice: -choice.score)


def _result(paste: Paste, choice: Choice, version: str | None, line: int | None) -> Result:
    pool, found = choice.ranked.pool, choice.ranked.found
    card = pool.profiles[choice.n].card()
    pairs: dict[int, MatchedLine] = {}
    if choice.ranked.strength[:, choice.n].any():
        ours = (pool.line_owner[found.known] == choice.n) & (found.likeness >= SHOWN_LIKENESS)
        found = found.where(ours if line is None else ours & (found.pasted == line))
        first = pool.line_owner.searchsorted(choice.n)
        for k in np.argsort(-paste.focus[found.pasted] * found.strength, kind="stable"):
            theirs, query = card.lines[found.known[k] - first], paste.lines[found.pasted[k]].text
            pairs.setdefault(
                found.pasted[k], MatchedLine(query[:SHOWN], theirs.text, theirs.quoted)
            )
    old = card.result.version
    return replace(
        card.result,
        score=round(1 / (1 + math.exp((MIDDLING - choice.score) / 3)), 4),
        confidence=LEVELS[choice.level],
        matched_lines=tuple(pairs.values())[:MOST_MATCHED_LINES],
        outdated=bool(old and version and htcondor.far_older(old, version)),
    )
