"""Deriving a thread's problem, answers and status from its posts."""

from collections.abc import Sequence

from kb import htcondor, zones
from kb.answers import answers
from kb.feedback import feedback
from kb.identity import bare_subject
from kb.records import Post, Thread
from kb.survivors import survivors
from kb.turns import Turn, conversation


def derive(posts: Sequence[Post]) -> Thread:
    """The posts are a whole thread, oldest first."""
    split = tuple(zones.split(post.message.text) for post in posts)
    quoted = survivors(split)
    turns = conversation(posts, split, quoted)
    said = feedback(turns)
    found = answers(turns, said)
    subject = bare_subject(posts[0].message.subject)
    askers_first = sorted(turns, key=lambda turn: not turn.by_asker)
    told = "\n".join([subject, *(turn.text for turn in askers_first), *quoted])
    return Thread(
        id=posts[0].id,
        subject=subject,
        status="unanswered" if not found else "solved" if said.solved else "answered",
        posts=tuple(posts),
        zones=split,
        problem=problem(turns),
        quoted="\n\n".join(filter(None, quoted)),
        versions=tuple(htcondor.versions(told)),
        answers=found,
    )


def problem(turns: Sequence[Turn]) -> str:
    """The question, and the logs and config that the asker added later."""
    parts: list[str] = []
    for turn in turns:
        if turn.by_asker and (not parts or (turn.post is turns[0].post and not turn.quoted)):
            parts.append(turn.text)
        elif turn.by_asker:
            parts += [zone.text.strip() for zone in turn.zones if zone.kind in ("log", "config")]
    return "\n\n".join(filter(None, parts))
