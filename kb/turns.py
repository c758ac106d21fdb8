"""A thread as a conversation: who spoke, to whom, and with what verdict.

Messages that survive only as quotes take their turns too.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from kb import cues, quotes, zones
from kb.records import Post, Zone
from kb.threads import is_reply

DEEPEST = 6  # quotes within quotes that are read as turns
NOT_NAME = re.compile(
    rf"<.*|\[mailto.*|\S*@.*|\b(?:via|{quotes.WROTE})\b.*|\b(?:[AP]M|[A-Z]{{1,3}}T|UTC|Quoting|Selon)\b",
    re.DOTALL,
)
NAME_WORD = re.compile(r"\w\w++")
SENDER_LINE = re.compile(rf"{quotes.FROM}(?:.*On Behalf Of)?(.*)")
DIGEST = re.compile(r"Today's Topics:")  # a day's mail in one, which is nobody's turn
DATE = re.compile(r".*\d", re.DOTALL)


class Turn(Struct, frozen=True):
    post: Post  # the one that holds it
    sender: tuple[str, ...]  # the words of a name, in lower case
    zones: tuple[Zone, ...]
    text: str  # the sender's own prose, logs and config
    words: str  # the prose, as kb.cues reads it
    quoted: bool = False
    by_asker: bool = False


def conversation(
    posts: Sequence[Post], split: Sequence[tuple[Zone, ...]], survivors: Sequence[str]
) -> list[Turn]:
    """The turns in order. The first is the question, or the earliest that is left of it."""
    held = [
        turn(post, name(post.message.author or post.message.address), parts)
        for post, parts in zip(posts, split, strict=True)
    ]
    first = held[0]
    earlier = unfold(first, DEEPEST) if survivors[0] and is_reply(first.post.message) else []
    asker = first
    if earlier and not same(earlier[0].sender, first.sender) and not responds(first.words):
        if asks(first.words):  # a new question, sent by replying to some old mail
            earlier = []
        else:
            asker = earlier[0]
    turns = [*earlier, first]
    for reply, survivor in zip(held[1:], survivors[1:], strict=True):
        # The asker may be responding to advice that was sent off the list.
        if survivor and same(reply.sender, asker.sender) and responds(reply.words):
            turns += [it for it in unfold(reply, 1) if it.sender and is_within(it.text, survivor)]
        turns.append(reply)
    return [
        replace(each, by_asker=True) if each is asker or same(each.sender, asker.sender) else each
        for each in turns
    ]


def turn(
    post: Post, sender: tuple[str, ...], parts: tuple[Zone, ...], quoted: bool = False
) -> Turn:
    prose = "\n\n".join(zone.text for zone in parts if zone.kind == "prose")
    return Turn(post, sender, parts, zones.own_text(parts).strip(), cues.plain(prose), quoted)


def unfold(reply: Turn, depth: int) -> list[Turn]:
    """The messages that a reply quotes, oldest first."""
    found = []
    for _ in range(depth):
        quote = "\n".join(zone.text for zone in reply.zones if zone.kind == "quote")
        if not quote or DIGEST.search(quote):
            break
        attribution, text = quotes.peel(quote)
        reply = turn(reply.post, attributed_name(attribution), zones.split(text), quoted=True)
        if reply.text:
            found.append(reply)
    return found[::-1]


def is_within(text: str, survivor: str) -> bool:
    lines = [line for line in text.split("\n", 20)[:20] if line.strip()]
    return 2 * sum(len(line) for line in lines if line in survivor) > sum(map(len, lines))


def responds(words: str) -> bool:
    """Whether these are the words of someone who has been given advice."""
    return bool(cues.THANKS.search(words, 0, 80) or cues.verdict(words))


def asks(words: str) -> bool:
    return bool(cues.SAME_HERE.search(words)) and not cues.ADVICE.search(words)


@lru_cache(maxsize=4096)
def name(author: str) -> tuple[str, ...]:
    return tuple(NAME_WORD.findall((NOT_NAME.sub("", author[:200]) or author).casefold()))


def attributed_name(attribution: str) -> tuple[str, ...]:
    header = SENDER_LINE.search(attribution)
    return name(header[1] if header else DATE.sub("", NOT_NAME.sub("", attribution[:300]), 1))


def same(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Mailers reorder a name's words, and add titles and departments."""
    shared = len(set(one) & set(other))
    return shared > 0 and shared >= min(2, len(one), len(other))
