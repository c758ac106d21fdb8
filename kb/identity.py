"""When two subjects, lists or messages are the same, and the opaque id that names a message."""

import re
from base64 import b32encode
from hashlib import blake2b

from kb.records import Message

MADE_UP_DOMAIN = "condor-kb.invalid"
RENAMED_LISTS = {"condor-users": "htcondor-users", "condor-devel": "htcondor-devel"}

REPLY_WORD = (
    r"(?:re|aw|sv|vs|antw|antwort|odp|rif|res|ref|r|答复|回复)\s*(?:\[\d+\]|\^\d+)?\s*[:：]"
)
TAG = r"\[[^\[\]]{1,40}\]"
LEAD = re.compile(rf"(?:\s*(?:{REPLY_WORD}|(?:fwd?|wg|tr)\s*:|{TAG}))*+\s*", re.IGNORECASE)
REPLY_LEAD = re.compile(rf"(?:\s*{TAG})*+\s*{REPLY_WORD}", re.IGNORECASE)
# Archives rewrite addresses and lose accents, each in its own way.
UNSTABLE = re.compile(r"(?:@| at (?=[\w-]{1,63}\.\w))[\w.-]*|[^a-z0-9]")


def bare_subject(subject: str) -> str:
    """The subject without its leading list tags, Re: and Fwd:."""
    return " ".join(LEAD.sub("", subject, count=1).split())


def has_reply_prefix(subject: str) -> bool:
    return REPLY_LEAD.match(subject) is not None


def canonical_list(name: str) -> str:
    """One spelling for a list, however it is written and whatever it was once called."""
    name = name.strip().lower()
    return RENAMED_LISTS.get(name, name)


def digest(*parts: str) -> str:
    """Sixty bits, which keep a million messages clear of a collision."""
    raw = blake2b("\0".join(parts).encode(errors="replace"), digest_size=10).digest()
    return b32encode(raw)[:12].decode().lower()


def message_id(message: Message) -> str:
    """The Message-ID, or one made from the content for a post that has none."""
    if message.message_id:
        return message.message_id
    content = (bare_subject(message.subject), message.author, message.text)
    return f"{digest(*(''.join(part.split()) for part in content))}@{MADE_UP_DOMAIN}"


def post_id(message: Message) -> str:
    """Copies agree in Message-ID and subject; their bodies differ between formats."""
    return digest(message_id(message), UNSTABLE.sub("", bare_subject(message.subject).lower()))
