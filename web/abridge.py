"""Cutting a thread down to what a browser can show."""

from collections.abc import Iterator

from msgspec.structs import replace

from kb.records import Thread, Zone

MESSAGE, THREAD, LEAST = 100_000, 1_000_000, 1000  # characters


def abridged(thread: Thread) -> tuple[Thread, set[str]]:
    """With messages' text only in the zones; and the ids of the posts that were cut."""
    lengths = {post.id: len(post.message.text) for post in thread.posts}
    limit = MESSAGE
    while limit > LEAST and sum(min(length, limit) for length in lengths.values()) > THREAD:
        limit //= 2
    shown = replace(
        thread,
        posts=tuple(replace(post, message=replace(post.message, text="")) for post in thread.posts),
        zones=tuple(tuple(_first_zones(zones, limit)) for zones in thread.zones),
        problem=_start(thread.problem, MESSAGE),
        quoted="",
        answers=tuple(replace(each, text=_start(each.text, MESSAGE)) for each in thread.answers),
    )
    return shown, {post for post, length in lengths.items() if length > limit}


def _first_zones(zones: tuple[Zone, ...], room: int) -> Iterator[Zone]:
    for zone in zones:
        yield Zone(zone.kind, _start(zone.text, room))
        room -= len(zone.text) + 1
        if room < 0:
            return


def _start(text: str, room: int) -> str:
    """Whole lines, or else whole words: half an address would not be masked."""
    if len(text) <= room:
        return text
    return text[:room].rpartition("\n")[0] or text[:room].rpartition(" ")[0]
