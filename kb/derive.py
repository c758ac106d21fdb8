"""Deriving a thread's problem, answers and status from its posts."""

from collections.abc import Sequence

from kb import quotes, zones
from kb.htcondor import versions
from kb.identity import bare_subject
from kb.records import Answer, Post, Thread


def derive(posts: Sequence[Post]) -> Thread:
    first = posts[0]
    split = tuple(zones.split(post.message.text) for post in posts)
    own = [zones.own_text(parts).strip() for parts in split]
    asker = first.message.author
    replies = [(p, text) for p, text in zip(posts, own, strict=True) if p.message.author != asker]
    replies.sort(key=lambda reply: -len(reply[1]))
    answers = tuple(Answer(p.id, text[:700], "the fullest reply") for p, text in replies if text)
    return Thread(
        id=first.id,
        subject=bare_subject(first.message.subject),
        status="answered" if answers else "unanswered",
        posts=tuple(posts),
        zones=split,
        problem=own[0],
        quoted="\n".join(quotes.unquote(zone.text) for zone in split[0] if zone.kind == "quote"),
        versions=tuple(dict.fromkeys(versions("\n".join(own)))),
        answers=answers,
    )
