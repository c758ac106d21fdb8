"""The one place where bytes become text."""

import re
from unicodedata import normalize

from kb.errors import KbError

# Mail that claims ASCII or Latin-1 is in truth Windows-1252; the last two are only Python's.
IGNORED = frozenset(
    {"", "ascii", "us-ascii", "iso-8859-1", "latin1", "unicode_escape", "raw_unicode_escape"}
)
# As macOS may save them. Normalising a whole text takes quadratic time on a long run of accents.
LOOSE_ACCENTS = re.compile(r".[\u0300-\u036f]{1,8}")
# By their first bytes, since a crash can leave any others in a log that is still worth searching.
NOT_TEXT = {
    "is compressed; unpack it first, as with zcat": rb"\x1f[\x8b\x9d]",
    "is compressed or an archive; unpack it first": (
        rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|\x04\x22\x4d\x18|7z\xbc\xaf|Rar!\x1a|PK\x03\x04"
        rb"|(?s:.{257})ustar(?:\0|  \0)"
    ),
    "is a picture; copy the text itself": (
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|(?s:RIFF....WEBP|\0...ftyp|BM....\0{4})"
    ),
    "is not plain text": rb"%PDF-|\xd0\xcf\x11\xe0|\x7fELF|MZ\x90\0|ElfFile\0|SQLite format 3\0",
}


class NotText(KbError):
    """A file to be searched is of another kind."""


def decode_file(data: bytes, name: str) -> str:
    """The text of a file that a user has given to be searched."""
    for problem, start in NOT_TEXT.items():
        if re.match(start, data):
            raise NotText(f"{name} {problem}")
    return decode(data)


def decode(data: bytes, charset: str | None = None) -> str:
    """Text with \\n line ends. Labels lie and valid UTF-8 is no accident, so it comes first."""
    label = (charset or "").lower().replace("gb2312", "gb18030")  # mailers mean the superset
    try:
        text = data.decode(label if label.startswith("iso-2022") else "utf-8-sig")
    except (UnicodeError, LookupError):
        from bs4 import UnicodeDammit  # slow to import, and a search rarely needs it

        labels = [label] * (label not in IGNORED) + ["windows-1252", "latin-1"]
        text = UnicodeDammit(data, user_encodings=labels).unicode_markup or ""
    if not text.isascii():
        text = LOOSE_ACCENTS.sub(lambda letter: normalize("NFC", letter[0]), text)
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
