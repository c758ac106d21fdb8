"""A thread as `condor-kb export` prints it."""

from msgspec import Struct, field

from kb.records import Post, Status, Thread
from kb.severity import error_signatures


class Problem(Struct, frozen=True):
    text: str
    signatures: tuple[str, ...]
    versions: tuple[str, ...]


class Mail(Struct, frozen=True):
    id: str
    message_id: str
    author: str
    date: str | None
    url: str | None
    text: str


class Record(Struct, frozen=True, kw_only=True):
    schema: int = 1
    id: str
    subject: str
    list_name: str = field(name="list")
    status: Status
    problem: Problem
    messages: tuple[Mail, ...]
    answers: tuple[str, ...]  # Message-IDs, likeliest first


def record(thread: Thread) -> Record:
    message_ids = {post.id: post.message.message_id for post in thread.posts}
    return Record(
        id=thread.id,
        subject=thread.subject,
        list_name=thread.posts[0].message.list_name,
        status=thread.status,
        problem=Problem(thread.problem, tuple(error_signatures(thread.problem)), thread.versions),
        messages=tuple(map(mail, thread.posts)),
        answers=tuple(dict.fromkeys(message_ids[answer.post] for answer in thread.answers)),
    )


def mail(post: Post) -> Mail:
    message = post.message
    date = message.date.isoformat() if message.date else None
    return Mail(post.id, message.message_id, message.author, date, message.url, message.text)
