"""Picking the replies that offer a fix, and ranking them with a small linear model."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from math import log, log1p
from operator import mul
from pathlib import Path
from typing import NamedTuple

from kb import cues
from kb.feedback import Feedback
from kb.passages import passage
from kb.records import Answer
from kb.turns import Turn

WEIGHTS = Path(__file__).with_name("answer_weights.json")  # fitted by bench/answers.py
LONGEST = 3000  # characters; beyond it, length is a pasted log rather than an explanation
BRIEF = 400  # characters of prose; a longer reply does more than one thing
OPENING = 100  # characters within which an automatic reply says what it is


class Features(NamedTuple):
    length: float
    code: bool
    link: bool
    overlap: float  # the share of the question's words that it takes up
    advice: float
    asks: bool
    request: bool  # for more detail
    same_here: bool
    about_self: float  # "I" rather than "you"
    first_helper: bool  # from whoever replied first
    after_solved: bool
    confirmed: bool
    thanked: bool
    contested: bool  # the asker came straight back with a doubt
    by_asker: bool
    own_fix: bool
    last_word: bool  # the asker's


def answers(turns: Sequence[Turn], said: Feedback) -> tuple[Answer, ...]:
    """Likeliest first."""
    ranked = sorted(offers(turns, said), key=lambda it: rank(it[1], weights()), reverse=True)
    return tuple(
        Answer(turns[n].post.id, text, reason(offer), turns[n].quoted)
        for n, offer in ranked
        if (text := passage(turns[n].zones))
    )


def offers(turns: Sequence[Turn], said: Feedback) -> Iterator[tuple[int, Features]]:
    """The turns that may hold a fix, by their place in the conversation."""
    if len(turns) == 1:
        return
    question = {word for word in turns[0].words.split() if len(word) > 4}
    helpers = [turn for turn in turns if not turn.by_asker]
    last_word = max((n for n, turn in enumerate(turns) if turn.by_asker), default=0)
    solved_at = min(said.confirmed | said.own_fixes, default=len(turns))
    for n, turn in enumerate(turns):
        if n in said.rejected or (turn.by_asker and n not in said.own_fixes | said.accounts):
            continue
        words, helper = turn.words, not turn.by_asker
        me, you = (
            words.count(" i ") + words.count(" my ") + words.count(" im "),
            words.count(" you"),
        )
        following = turns[n + 1] if n + 1 < len(turns) and turns[n + 1].by_asker else None
        offer = Features(
            length=log(20 + min(len(turn.text), LONGEST)),
            code=any(zone.kind in ("log", "config") for zone in turn.zones),
            link="://" in turn.text,
            overlap=len(question.intersection(words.split())) / (1 + len(question)),
            advice=log1p(len(cues.ADVICE.findall(words))),
            asks=" ? " in words,
            request=helper and bool(cues.REQUEST.search(words)),
            same_here=helper and bool(cues.SAME_HERE.search(words)),
            about_self=helper * me / (2 + me + you),
            first_helper=helper and turn.sender == helpers[0].sender,
            after_solved=n > solved_at,
            confirmed=n in said.confirmed,
            thanked=n in said.thanked,
            contested=helper and bool(following and cues.DOUBT.search(following.words)),
            by_asker=turn.by_asker,
            own_fix=n in said.own_fixes,
            last_word=n == last_word,
        )
        if turn.by_asker or offer.confirmed or helps(offer, words):
            yield n, offer


def helps(offer: Features, words: str) -> bool:
    """False for a reply that only asks for more, has the same trouble, is away or says thanks."""
    if cues.ABSENCE.search(words, 0, OPENING) and not (offer.advice or offer.code):
        return False
    if offer.advice or len(words) > BRIEF:
        return True
    if offer.same_here:
        return cues.says(cues.OWN_FIX, words) is not None or cues.verdict(words) == "worked"
    if offer.request:
        return offer.link or offer.code
    return not (len(words) < 60 and not offer.code and cues.THANKS.match(words, 2))


@cache
def weights() -> Features:
    return Features(**json.loads(WEIGHTS.read_text()))


def rank(offer: Features, weights: Sequence[float]) -> tuple[bool, float]:
    """The asker's word outranks any score."""
    return offer.confirmed or offer.own_fix, sum(map(mul, weights, offer))


def reason(offer: Features) -> str:
    reasons = (
        (offer.confirmed, "the asker confirmed it"),
        (offer.own_fix, "the asker's own solution"),
        (offer.by_asker, "the asker's account of what they did"),
        (offer.thanked and not offer.contested, "the asker thanked its author"),
        (offer.advice and offer.code, "it gives commands or settings; nobody confirmed it"),
        (offer.advice, "it gives advice; nobody confirmed it"),
    )
    return next((why for holds, why in reasons if holds), "a reply that nobody confirmed")
