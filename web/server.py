"""Waitress, set up so that a paste never reaches the disk and a refusal reaches its sender."""

import logging
import sys
from typing import Any

from flask import Flask
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import TcpWSGIServer, create_server
from waitress.wasyncore import close_all

from kb.errors import KbError
from web.bodies import BODY_LIMIT


class CappedBuffer(OverflowableBuffer):
    def append(self, s: bytes) -> None:
        if len(self) <= BODY_LIMIT:
            super().append(s)


class Parser(HTTPRequestParser):
    """Drops what is past the limit, and leaves the 413 to the app.

    Waitress's own limit closes the connection, so a client still sending sees only a reset.
    """

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = CappedBuffer(self.adj.inbuf_overflow)


class Channel(HTTPChannel):
    parser_class = Parser


class Server:
    """Listens once made, and answers once run."""

    def __init__(self, app: Flask, host: str, port: int, prefix: str = "") -> None:
        # A short queue is normal, and not worth a line for each request.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        sockets: dict[int, Any] = {}
        try:
            self._server = create_server(
                app,
                map=sockets,
                host=host,
                port=port,
                url_prefix=prefix,
                ident="condor-kb",
                recv_bytes=256 * 1024,
                inbuf_overflow=sys.maxsize,  # past these two, waitress spools to temporary files
                outbuf_overflow=sys.maxsize,
            )
        except (OSError, ValueError) as error:
            close_all(sockets)
            raise KbError(f"cannot listen on {host}, port {port}: {error}") from error
        listeners = [each for each in sockets.values() if isinstance(each, TcpWSGIServer)]
        for listener in listeners:
            listener.channel_class = Channel
        name = f"[{host}]" if ":" in host else host
        port = int(listeners[0].getsockname()[1])
        self.url = f"http://{name}:{port}{listeners[0].adj.url_prefix}/"

    def run(self) -> None:
        """Returns on Ctrl+C."""
        self._server.run()
