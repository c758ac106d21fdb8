"""Masking people's mail addresses, in every spelling that archives use.

Each pattern starts at the sign between name and host, which a plain text scan finds quickly.
"""

import re

HIDDEN = "@…"
LONGEST_NAME = 64

HOST = r"(?:[\w-]{1,63}+\.){1,8}[^\W\d_]{2,24}+(?!_?[^\W_])"
# A Message-ID's host needs no dot.
PLAIN = re.compile(rf"@(?:(?:\n[> ]{{0,20}}+)?{HOST}|[\w.\[\]-]{{1,255}}+(?=>))")
# In a link, in a link that a mail filter has wrapped, and in HTML's source.
ESCAPED = re.compile(rf"(?:%(?:25)?40|\*40(?!\d)|&#0?64;){HOST}")
# "user at host.org" is Pipermail's. R's lists say "using", or scramble the letters.
SCRAMBLED = r"(?:@end\|ng \|rom|@ending from) (?:[\w@|.-]| at (?=[\w@|.-])){1,255}+"
BRACKETED = r"[\[({]\s?(?i:at)\s?[\])}] ?"
DOTTED = r"[\w-]{1,63}+(?:(?:\.| ?[\[({](?i:dot)[\])}] ?| (?:dot|DOT) )[\w-]{1,63}+){1,8}+"
SPELT = re.compile(
    rf" (?=[@aAu\[({{])(?:{SCRAMBLED}|(?:{BRACKETED}|AT ){DOTTED}"
    rf"|(?P<word>at|using|@)(?: | ?\n[> ]{{0,20}}+)"
    rf"(?P<host>{HOST}|(?=[\w-]{{1,63}}+ dot ){DOTTED}))"
)
UNSPACED = re.compile(rf"[\[(](?:at|AT)[\])]{DOTTED}")
SIGNS = (SPELT, PLAIN, ESCAPED, UNSPACED)
NAME = re.compile(r"\\?+([\w.+=$%|-]*+)")  # matched backwards from the sign

# Slots, daemons and the identities that they authenticate as are evidence, not people.
MACHINE = re.compile(
    r"(?:slot|vm)[\d_]*+|(?:glidein|dedicatedscheduler)\w*+|condor(?:_pool|_child)?|root|git"
    r"|unauthenticated|unmapped|anonymous|nobody|(?:submit|execute)-side|ssl|gsi|system"
    r"|(?:schedd|startd|master|collector|negotiator)\d*+",
    re.IGNORECASE,
)
# "Look at gdal.org" and "crashes at main.cpp" are sentences.
ENGLISH = re.compile(
    r"look(?:s|ed|ing)?|available|found|hosted|docs?|documentation|page|site|is|are|it|them|and|or"
    r"|(?:fail|crash|stop|point|start|run)(?:s|e[sd]|n?ing)?|error|here|server|files?|am|was|by",
    re.IGNORECASE,
)
MAIL_DOMAIN = re.compile(
    r"(?!www\.).*\.(?:(?:com|org|net|edu|gov)(?-i:[A-Z]\w*)?|mil|int|info|biz|name|dev|app"
    r"|xyz|pro|tech|email|cloud|coop|aero|[a-z]{2}(?<!py|sh|so|md|gz|rd))(?:https?)?",
    re.IGNORECASE,
)


def mask(text: str) -> str:
    """Keep the name and hide the host, as the list's own archive does."""
    for sign in SIGNS:
        text = sign.sub(hide, text)
    return text


def hide(sign: re.Match[str]) -> str:
    text, start = sign.string, sign.start()
    before = text[max(0, start - LONGEST_NAME) : start][::-1]
    name = found[1][::-1] if (found := NAME.match(before)) else ""
    if not (name or before.startswith(("@", '"', "'"))) or MACHINE.fullmatch(
        name.rpartition("=")[2]
    ):
        return sign[0]
    if sign.lastgroup == "host" and not is_address(name, sign):
        return sign[0]
    return HIDDEN


def is_address(name: str, sign: re.Match[str]) -> bool:
    """Whether "name at host" is an address rather than part of a sentence."""
    text = sign.string
    if text.endswith(f"<{name}", 0, sign.start()) or text.startswith((">", "<mailto:"), sign.end()):
        return True
    if sign["word"] == "using" and name.isalpha():
        return False
    return not ENGLISH.fullmatch(name) and bool(
        MAIL_DOMAIN.fullmatch(sign["host"].replace(" dot ", "."))
    )
