"""The name of a mailing list, from a List-Id or a subject's tag."""

import re

from kb.identity import LEAD, RENAMED_LISTS, canonical_list

TAG = re.compile(r"\[([a-z][\w.+-]{1,39})\]", re.IGNORECASE)
NAME_PART = re.compile(r"[\w.+-]+")
OTHER_TAGS = frozenset({"ext", "extern", "external", "patch", "solved", "spam"})


def identify(list_id: str) -> str:
    """The id in "Any words <name.example.org>". A list's address, or its name, will do too."""
    whole = "-".join(NAME_PART.findall(list_id.rpartition("<")[2].replace("@", ".").lower()))[:255]
    # HTCondor's lists have changed hosts; any other name at two hosts is two lists.
    return from_id(whole) if from_id(whole) in RENAMED_LISTS.values() else whole


def from_id(list_id: str) -> str:
    """The name that leads what `identify` gives."""
    return canonical_list(list_id.partition(".")[0])


def from_subject(subject: str) -> str:
    """The list whose tag leads a subject, or nothing."""
    lead = LEAD.match(subject)
    tags = map(canonical_list, TAG.findall(lead[0] if lead else ""))
    return next((tag for tag in tags if tag not in OTHER_TAGS), "")
