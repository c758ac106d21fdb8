"""A file's content in blocks, unzipped and with \\n line ends, however it was saved."""

import codecs
import zlib
from collections.abc import Iterator
from gzip import BadGzipFile, GzipFile
from io import BufferedIOBase, IncrementalNewlineDecoder

from ingest.mime import Unreadable

BLOCK = 2**20
GZIP = b"\x1f\x8b"
MOST_LAYERS = 2  # some web servers gzip a .gz file again


def blocks(stream: BufferedIOBase) -> Iterator[bytes]:
    """Raises Unreadable at the damage in a gzip file, after yielding what came before it."""
    try:
        for _ in range(MOST_LAYERS):
            if _start(stream).startswith(GZIP):
                stream = GzipFile(fileobj=stream, mode="rb")
        # Each mail has its own charset, so bytes pass as they are unless the whole is UTF-16.
        wide = _start(stream).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        saved, wanted = ("utf-16", "utf-8") if wide else ("latin-1", "latin-1")
        if _start(stream) == codecs.BOM_UTF8:
            stream.read(len(codecs.BOM_UTF8))
        lines = IncrementalNewlineDecoder(codecs.getincrementaldecoder(saved)("replace"), True)
        while block := stream.read1(BLOCK):
            yield lines.decode(block).encode(wanted)
        yield lines.decode(b"", final=True).encode(wanted)
    except (BadGzipFile, EOFError, zlib.error) as error:
        raise Unreadable(f"the gzip data is damaged or cut short: {error}") from error


def _start(stream: BufferedIOBase) -> bytes:
    start = stream.read(len(codecs.BOM_UTF8))
    stream.seek(0)
    return start


def head(stream: BufferedIOBase, size: int, whole: bool = True) -> bytes:
    """At most `size` bytes from the start. Unless they must be `whole`, damage just ends them."""
    found = bytearray()
    try:
        for block in blocks(stream):
            found += block
            if len(found) >= size:
                break
    except Unreadable:
        if whole or not found:
            raise
    return bytes(found[:size])
