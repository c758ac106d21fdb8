"""Loading field notes: the project's own, and a site's."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import rtoml  # a tenth of tomllib's time, which every cold search would pay
from msgspec import Meta, Struct, field

SHIPPED = Path(__file__).with_name("notes")

Text = Annotated[str, Meta(pattern=r"\S")]
Place = Literal["hold reason", "event log", "daemon log", "tool output", "job output"]


class NoteError(ValueError):
    """Names the file, the note and the field at fault."""


class Wording(Struct, frozen=True, forbid_unknown_fields=True):
    """A message that shows the fault."""

    place: Place
    text: Text
    era: str = ""


class Note(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: Annotated[str, Meta(pattern=r"\A[a-z0-9]+(-[a-z0-9]+)*\Z")]
    title: Text
    asked: tuple[Text, ...] = ()  # how people put the symptom in their own words
    cause: Text
    fix: Text
    confirm: str = ""
    look_alikes: str = ""
    see_also: tuple[str, ...] = ()
    manual: Annotated[str, Meta(pattern=r"\A(https?://\S+)?\Z")] = ""
    messages: Annotated[tuple[Wording, ...], Meta(min_length=1)] = field(name="message")
    general: bool = False  # its messages show that something failed more than why
    topic: str = ""  # the name of its file
    local: bool = False  # it is the site's, not the project's


def load(site: Path | None = None) -> list[Note]:
    """All notes. A site's note replaces the project's note of the same id."""
    if site and not site.is_dir():
        raise NoteError(f"{site}: no such folder of notes")
    return list((_folder(SHIPPED, False) | (_folder(site, True) if site else {})).values())


def _folder(folder: Path, local: bool) -> dict[str, Note]:
    notes: dict[str, Note] = {}
    for path in sorted(folder.glob("*.[tT][oO][mM][lL]")):
        for number, table in enumerate(_tables(path), 1):
            where = f"{path}: note {table.get('id', number)}"
            try:
                note = msgspec.convert(table | {"topic": path.stem, "local": local}, Note)
            except msgspec.ValidationError as error:
                raise NoteError(f"{where}: {error}".replace("`$.", "`")) from error
            if notes.setdefault(note.id, note) is not note:
                raise NoteError(f"{where}: another note has this `id`")
    return notes


class _File(Struct, forbid_unknown_fields=True):
    note: list[dict[str, Any]] = []


def _tables(path: Path) -> list[dict[str, Any]]:
    try:
        return msgspec.convert(rtoml.loads(path.read_text("utf-8-sig")), _File).note
    except UnicodeError as error:
        raise NoteError(f"{path}: TOML must be saved as UTF-8") from error
    except ValueError as error:
        raise NoteError(f"{path}: {error}") from error
