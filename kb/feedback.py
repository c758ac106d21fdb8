"""What the asker said of each reply, and of the problem."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from kb import cues
from kb.turns import Turn

SOLVED_TAG = re.compile(r"(?:^|[\[(:\]-]) ?(?:re)?solved ?(?:$|[\]):!-])", re.IGNORECASE)
LOOKBACK = 12  # replies that the asker may be naming
GREETING = 120  # characters within which a name says who is addressed
SHORTEST_FIX = 60  # characters; "it works now, thanks" tells nobody what to do


class Feedback(Struct, frozen=True):
    """Each set holds places in the conversation."""

    confirmed: set[int]
    rejected: set[int]
    thanked: set[int]
    own_fixes: set[int]  # the asker found the cause
    accounts: set[int]  # the asker tells what was done, and has no complaint
    solved: bool  # by the asker's last word on it


def feedback(turns: Sequence[Turn]) -> Feedback:
    confirmed, rejected, thanked, own_fixes, accounts = (set[int]() for _ in range(5))
    solved = False
    for n, about in follow_ups(turns):
        words = turns[n].words
        verdict = outcome(turns, n, about)
        thanks = cues.THANKS.search(words)
        unaided = verdict == "worked" and not about and len(turns[n].text) >= SHORTEST_FIX
        if unaided or is_last_word(cues.OWN_FIX, words):
            own_fixes.add(n)
        elif tells_what_was_done(words, verdict):
            accounts.add(n)

        if verdict == "failed":
            rejected |= about
            confirmed -= about
        elif verdict == "partly":
            confirmed -= about
        elif verdict == "worked" and (thanks or n not in own_fixes):
            confirmed |= about
            rejected -= about
        if thanks:
            thanked |= about

        if verdict == "worked" or (n in own_fixes and " ? " not in words):
            solved = bool(confirmed or own_fixes)  # else the fix itself is not here
        elif verdict:
            solved = False
    return Feedback(confirmed, rejected, thanked, own_fixes, accounts, solved)


def outcome(turns: Sequence[Turn], n: int, about: set[int]) -> cues.Verdict | None:
    """How the asker's nth turn says that it went, in its words or its subject."""
    if verdict := cues.verdict(turns[n].words):
        return verdict
    if is_tagged_solved(turns[n]) and not is_tagged_solved(turns[n - 1]):
        return "worked"
    was_asked = any(" ? " in turns[m].words for m in about)
    return "failed" if cues.rebuffs(turns[n].words, was_asked) else None


def is_last_word(cue: re.Pattern[str], words: str) -> bool:
    """Whether it is said, and no failure is reported after it."""
    at = cues.says(cue, words)
    if at is None or cues.EXCEPT.match(words, at):
        return False
    return cues.says(cues.FAILED, words[at:]) is None


def tells_what_was_done(words: str, verdict: cues.Verdict | None) -> bool:
    if verdict == "failed":
        return False
    if " ? " not in words and is_last_word(cues.HINDSIGHT, words):
        return True
    return bool(cues.DEED.search(words)) and (verdict == "worked" or not cues.DOUBT.search(words))


def is_tagged_solved(turn: Turn) -> bool:
    return not turn.quoted and bool(SOLVED_TAG.search(turn.post.message.subject))


def follow_ups(turns: Sequence[Turn]) -> Iterator[tuple[int, set[int]]]:
    """Each later turn of the asker's, with the replies that it speaks of."""
    held = {turn.post.message.message_id for turn in turns}
    replies: list[int] = []
    for n, turn in enumerate(turns):
        if not turn.by_asker:
            replies.append(n)
        elif n:
            recent = {m: turns[m] for m in replies[-LOOKBACK:]}
            references = turn.post.message.references
            yield n, addressed(turn, recent, bool(references) and references[-1] not in held)


def addressed(turn: Turn, replies: dict[int, Turn], parent_is_lost: bool) -> set[int]:
    """The reply that it quotes, those whose senders it names, its parent, or else the latest."""
    if quoted := [n for n, reply in replies.items() if reply.post is turn.post]:
        return {quoted[-1]}
    greeting = set(turn.words[:GREETING].split())
    named = {
        reply.sender: n
        for n, reply in replies.items()
        if any(len(word) > 2 and word in greeting for word in reply.sender)
    }
    for n, reply in replies.items():
        is_parent = reply.post.id == turn.post.parent and not (reply.quoted or parent_is_lost)
        if is_parent and (not named or reply.sender in named):
            named[reply.sender] = n
    if named or parent_is_lost:
        return set(named.values())
    return set(list(replies)[-1:])
