"""The one place where bytes become text."""

import re
from unicodedata import normalize

# Mail that claims ASCII or Latin-1 is in truth Windows-1252; the last two are only Python's.
IGNORED = frozenset(
    {"", "ascii", "us-ascii", "iso-8859-1", "latin1", "unicode_escape", "raw_unicode_escape"}
)
# As macOS may save them. Normalising a whole text takes quadratic time on a long run of accents.
LOOSE_ACCENTS = re.compile(r".[\u0300-\u036f]{1,8}")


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
