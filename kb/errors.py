"""Faults that a user can act on. Front ends print them as one line, never as a traceback."""


class KbError(Exception):
    """Something could not be done (exit status 1)."""


class BadRequest(KbError):
    """The call itself is wrong (exit status 2, HTTP 400)."""


class TooLarge(KbError):
    """Input is past a stated limit (HTTP 413)."""


class NotFound(KbError):
    """No thread, note or message has that name (HTTP 404)."""


class Unavailable(KbError):
    """The store or the search engine cannot be used at present (HTTP 503)."""
