"""Finding signatures, list footers and legal notices. In doubt, text is none of these.

As in kb.quotes, every line has a newline before it.
"""

import re
from collections.abc import Iterator

from kb.quotes import Span

LIST_FOOTER = (
    r"(?:_{20,}+\s{1,4}+.{0,80}mailing list(?: ?$| -- .*+|.*/listinfo.*+)"
    r"|\S{1,60}+ mailing list ?(?=\n\S*+@))"
    r"(?:\n\n?.{0,80}(?:/listinfo|/archive|[Uu]nsubscribe|archives can be).*+"
    r"|\n[\w.+-]++(?:@| at )[\w.-]++(?:<mailto:.*+)? ?$){0,12}+"
)
GROUP_FOOTER = r"You received this message because you are subscribed.*+(?:\n.++){0,8}+"
ATTACHMENT_STUB = (
    r"-{5,}+ next part -{5,}+"
    r"(?:\n(?:An? .{0,60}scrubbed\.\.\.|(?:Name|Type|Size|Desc|URL|Url) ?:).*+)*+"
    r"|\[\[alternative HTML version deleted\]\]"
)
LEGAL_NOTICE = (
    r"(?:(?:CONFIDENTIAL|DISCLAIMER|Disclaimer|Confidential|NOTICE)[\w ]{0,20}+:?\s{0,4}+)?"
    r"Th(?:is|e information (?:contained )?in this|e contents? of this) "
    r"(?:[eE]-?mail|message|communication|transmission|electronic)"
    r"(?=(?s:.){0,200}?\b(?:confidential|privileged)\b)"
    r"(?=(?s:.){0,400}?\b(?:intended|recipient|addressee))"
    r".*+(?:\n[^\n\d]++$){0,14}+"
)
DEVICE = r"(?:Sent from (?:my|Mail|Outlook)|Get Outlook for)\b[^<\n]{0,30}+(?:<http.*+)?$"
PGP = (
    r"-----BEGIN PGP SIGNED MESSAGE-----(?:\nHash: .*+)?"
    r"|-----BEGIN PGP SIGNATURE-----(?:\n.{0,76}$){1,24}?\n-----END.*+"
)
FOOTER = "|".join((LIST_FOOTER, GROUP_FOOTER, ATTACHMENT_STUB, LEGAL_NOTICE, DEVICE, PGP))

FAREWELL = (
    r"(?:(?:With )?(?:[Bb]est|[Kk]ind|Warm|Many|All the)(?: best| [Rr]egards| wishes| thanks)?"
    r"|[Rr]egards|[Cc]heers|[Tt]hanks?(?: you)?(?: again| in advance)?|Sincerely|HTH|TIA|BR)"
    r"[ ,.!]*+$"
)
OPENING = re.compile(
    r"\n[ \t]{0,8}+(?=[-_=*\[ABCDGHKMNRSTWYbckrt]|\S++ mailing list)"
    rf"(?:(?P<footer>{FOOTER})|(?P<dashes>--[ \xa0]?$)|(?P<farewell>{FAREWELL})|[-_=*]{{8,}}+ *+$)",
    re.MULTILINE,
)

LONGEST_SIGNATURE = 900
# Postscripts, footnotes, logs, commands and settings are often put below a signature.
SUBSTANCE = re.compile(
    r"\n[ \t]*+(?:[Pp]\.? ?[Ss]\b|\[\d\]|[$#%>] |\d\d?/\d\d|\d{3} \(|[\w.+]++ ?= ?[^\s=]|Here )"
    r"|rror|ERROR|ail(?:ed|ure)|WARN|arning|xception| fault|denied|condor_"
)
SENTENCE = re.compile(r" (?:I|it|you|that|this|was|are|not|to|be|works|worked)[ .,!\n]|\?\s")
CONTACT = re.compile(r"\b(?:Tel|Fax|[Pp]hone|Universit|Institut|Department|Engineer)|\w@\w|\bwww\.")
NAME = re.compile(r"\s*+(?:-* ?[^\W\d][\w.'-]*+(?: [A-Z][\w.'-]*+){0,3}+,?\s*+)?(?:--\s|\Z)")


def spans(lines: str, start: int, end: int) -> Iterator[Span]:
    """Where they are in a stretch between quotes, in order."""
    openings: list[re.Match[str]] = []
    for opening in OPENING.finditer(lines, start, end):
        if opening.lastgroup == "footer":
            yield from signature(lines, openings, opening.start())
            yield opening.span()
            openings = []
        else:
            openings.append(opening)
    yield from signature(lines, openings, end)


def signature(lines: str, openings: list[re.Match[str]], end: int) -> Iterator[Span]:
    """From the first opening that has nothing of substance between it and the end."""
    for opening in openings:
        if end - opening.end() > LONGEST_SIGNATURE or opening.start() == 0:
            continue
        rest = lines[opening.end() : end]
        if SUBSTANCE.search(rest):
            continue
        if (
            opening.lastgroup == "dashes"
            or (opening.lastgroup == "farewell" and NAME.match(rest))
            or (CONTACT.search(rest) and not SENTENCE.search(rest))
        ):
            yield opening.start(), end
            return
