"""Reaching an OpenSearch cluster: its address, TLS, credentials, and what its faults mean."""

import logging
import os
import re
import ssl
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import SplitResult, urlsplit

import msgspec
import opensearchpy
from urllib3 import Timeout

from kb.errors import BadRequest, Unavailable

USER, PASSWORD, CA = "CONDOR_KB_ENGINE_USER", "CONDOR_KB_ENGINE_PASSWORD", "CONDOR_KB_ENGINE_CA"
DEFAULT_ALIAS = "condor-kb"
# No wildcard, which would reach other indexes, and no dot, which marks the indexes behind an alias.
ALIAS = re.compile(r"[a-z0-9][a-z0-9_-]{0,99}")
LOOPBACK = ("localhost", "127.0.0.1", "::1")
EXAMPLE = "https://a.example.org:9200,https://b.example.org:9200/condor-kb"
READING, WRITING = Timeout(connect=2, read=10), Timeout(connect=2, read=120)  # seconds a node
CONNECTIONS = 32  # kept open to each node, for a web server's threads

# The client would log a traceback for each fault, which `faults` reports in one line.
logging.getLogger("opensearch").setLevel(logging.ERROR)


class Cluster:
    """Takes the nodes' URLs, separated by commas. Connects only when it is first asked."""

    def __init__(self, urls: str) -> None:
        nodes = _nodes(urls)
        prefix, self.alias = _path(nodes)
        self.name = "OpenSearch at " + ", ".join(f"{n.scheme}://{n.netloc}" for n in nodes)
        self.client = opensearchpy.OpenSearch(
            [_host(node, prefix) for node in nodes],
            headers=_credentials(nodes),
            timeout=READING,
            max_retries=len(nodes),
            retry_on_timeout=len(nodes) > 1,
            pool_maxsize=CONNECTIONS,
        )

    @contextmanager
    def faults(self) -> Iterator[None]:
        try:
            yield
        except (opensearchpy.OpenSearchException, msgspec.DecodeError) as error:
            raise Unavailable(f"{self.name} {_explain(error)}") from error


def _nodes(urls: str) -> list[SplitResult]:
    """No error here repeats the URL, since it may hold a password."""
    if "@" in urls:
        raise BadRequest(f"the engine's URL may not hold credentials; set {USER} and {PASSWORD}")
    try:
        nodes = [urlsplit(url) for url in urls.replace(",", " ").split()]
        if nodes and all(map(_is_plain, nodes)):
            return nodes
    except ValueError:
        pass
    raise BadRequest(f"cannot read the engine's URL; write one node or several, as in {EXAMPLE}")


def _is_plain(node: SplitResult) -> bool:
    reachable = node.scheme in ("http", "https") and node.hostname and node.port != 0
    return bool(reachable) and not (node.query or node.fragment)


def _path(nodes: list[SplitResult]) -> tuple[str, str]:
    """A reverse proxy's prefix, if any, and the alias."""
    paths = {node.path.strip("/") for node in nodes} - {""} or {DEFAULT_ALIAS}
    prefix, _, alias = paths.pop().rpartition("/")
    if paths or not ALIAS.fullmatch(alias):
        raise BadRequest("the engine's URL may name one index, in small letters, digits, - and _")
    return prefix, alias


def _host(node: SplitResult, prefix: str) -> dict[str, Any]:
    host = {"host": node.hostname, "port": node.port or 80, "url_prefix": prefix}
    if node.scheme == "http":
        return host
    try:
        verifying = ssl.create_default_context(cafile=os.environ.get(CA) or None)
    except OSError as error:
        raise BadRequest(f"cannot read certificates from {CA}: {error.strerror}") from error
    return host | {"port": node.port or 443, "use_ssl": True, "ssl_context": verifying}


def _credentials(nodes: list[SplitResult]) -> dict[str, str]:
    user, password = os.environ.get(USER), os.environ.get(PASSWORD)
    if not user and not password:
        return {}
    if not user or not password:
        raise BadRequest(f"set both {USER} and {PASSWORD}, or neither")
    if any(node.scheme == "http" and node.hostname not in LOOPBACK for node in nodes):
        raise BadRequest(f"{PASSWORD} would cross the network unencrypted; use https://")
    # The client's own `http_auth` is Latin-1, but the server reads UTF-8.
    return {"authorization": "Basic " + b64encode(os.fsencode(f"{user}:{password}")).decode()}


def _explain(error: Exception) -> str:
    """Never in the server's own prose, which may repeat a user's name, a paste or a message."""
    match error:
        case opensearchpy.SSLError():
            return f"failed the TLS check ({error.info}); {CA} names a private CA's certificate"
        case opensearchpy.ConnectionTimeout():
            return "did not answer in time"
        case opensearchpy.ConnectionError():
            return f"cannot be reached: {error.info.__cause__ or error.info}"  # type: ignore[union-attr]
        case opensearchpy.AuthenticationException():
            return f"did not accept the credentials; set {USER} and {PASSWORD}"
        case opensearchpy.TransportError(status_code=status, info={"error": {"type": kind}}):
            return f"refused the request: {kind} (HTTP {status})"
        case opensearchpy.TransportError(status_code=status):
            return f"refused the request (HTTP {status})"
    return "gave a reply that is not OpenSearch's; check the URL"
