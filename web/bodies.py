"""Request bodies: how large they may be, and keeping them off the disk."""

from io import BytesIO
from typing import IO, Any

from flask import Request

from search.reply import PASTE_LIMIT

# JSON's escapes and a form's encoding make a body up to three times the size of its paste.
BODY_LIMIT = 3 * PASTE_LIMIT + 64 * 1024
TOO_LARGE = (
    f"The paste is larger than {PASTE_LIMIT // 2**20} MB. Send the part around the failure instead."
)


class MemoryRequest(Request):
    """Werkzeug would spool an upload of more than 500 kB to a temporary file."""

    max_content_length = BODY_LIMIT
    max_form_memory_size = BODY_LIMIT

    def _get_file_stream(self, *args: Any, **kwargs: Any) -> IO[bytes]:
        return BytesIO()
