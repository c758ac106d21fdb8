"""A thread's posts in reading order."""

from collections import defaultdict

from msgspec import Struct

from kb.records import Post, Thread, Zone


class Entry(Struct, frozen=True):
    post: Post
    zones: tuple[Zone, ...]
    parent: Post | None
    depth: int


def conversation(thread: Thread) -> list[Entry]:
    """The question first, and each reply below the post that it answers."""
    first, *others = thread.posts
    posts = {post.id: post for post in thread.posts}
    zones = dict(zip(posts, thread.zones, strict=True))
    replies: defaultdict[str | None, list[Post]] = defaultdict(list)
    for post in others:
        replies[post.parent].append(post)

    entries: dict[str, Entry] = {}
    # Any post that the walk from the question misses, having lost its parent, starts another.
    waiting = [(post, 1) for post in reversed(others)] + [(first, 0)]
    while waiting:
        post, depth = waiting.pop()
        if post.id not in entries:
            entries[post.id] = Entry(post, zones[post.id], posts.get(post.parent or ""), depth)
            waiting += [(reply, depth + 1) for reply in reversed(replies[post.id])]
    return list(entries.values())
