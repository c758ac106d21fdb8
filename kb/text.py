"""The one place where bytes become text."""

# Mail that claims one of these is, in practice, written in its superset Windows-1252.
WESTERN = frozenset({"", "ascii", "us-ascii", "iso-8859-1", "latin1"})


def decode(data: bytes, charset: str | None = None) -> str:
    """Text with \\n line ends. Labels lie and valid UTF-8 is no accident, so it comes first."""
    label = (charset or "").lower()
    try:
        text = data.decode(label if label.startswith("iso-2022") else "utf-8-sig")
    except (UnicodeError, LookupError):
        from bs4 import UnicodeDammit  # slow to import, and a search rarely needs it

        labels = [label] * (label not in WESTERN) + ["windows-1252", "latin-1"]
        text = UnicodeDammit(data, user_encodings=labels).unicode_markup or ""
    return text.replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
