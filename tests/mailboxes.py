"""Invented mail for the tests of reading and storing."""

from ingest import mbox, pipeline, sources
from kb.store import reading
from kb.writer import writing

SEPARATOR = "From ann@example.org Mon Jan  5 10:00:00 2015\n"


def mail(name, body="It fails.", **headers):
    """A mail with the id NAME@example.org. A header given as None is left out."""
    fields = {
        "From": "Ann Example <ann@example.org>",
        "Date": "Mon, 5 Jan 2015 10:00:00 +0000",
        "Subject": f"About {name}",
        "Message_ID": f"<{name}@example.org>",
    } | headers
    head = "".join(f"{key.replace('_', '-')}: {v}\n" for key, v in fields.items() if v is not None)
    return f"{head}\n{body}\n"


def box(*mails):
    return "".join(f"{SEPARATOR}{text}\n" for text in mails)


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def parsed(content):
    data = content.encode() if isinstance(content, str) else content
    return [mbox.parse(entry) for entry in mbox.entries(data)]


def take(db, *paths, list_name=""):
    with sources.opened(paths) as opened, writing(db) as writer:
        return pipeline.ingest(writer, opened, list_name)


def threads(db):
    with reading(db) as store:
        return [store.posts(thread) for thread in store.thread_ids()]


def held(db):
    """Each stored message, by the part of its Message-ID before the @."""
    messages = (post.message for thread in threads(db) for post in thread)
    return {message.message_id.partition("@")[0]: message for message in messages}


def shape(db):
    """What must not depend on how the mail arrived."""
    return [[(post.id, post.parent) for post in thread] for thread in threads(db)]
