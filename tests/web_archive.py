"""Web archives for tests: real MHonArc output, Pipermail's pages, and a server that misbehaves."""

import gzip
import shutil
import subprocess
import time
from collections import defaultdict
from datetime import UTC, datetime
from email.message import EmailMessage
from email.utils import format_datetime
from html import escape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import quote

import pytest

LOGIN_PAGE = b"<html><title>Sign in</title><form><input type=password></form></html>"


def mail(name, subject, month="2006-12", text="The job is held.", parent=None, day=5):
    message = EmailMessage()
    message["From"] = "Ann Example <ann@example.org>"
    message["Subject"] = subject
    message["Date"] = format_datetime(datetime.fromisoformat(f"{month}-{day:02}T12:00Z"))
    message["Message-ID"] = f"<{name}@mail-1.example.org>"
    if parent:
        message["In-Reply-To"] = f"<{parent}@mail-1.example.org>"
    message.set_content(text)
    return message


def as_mbox(mails):
    return b"".join(
        b"From ann@example.org %b\n%b\n"
        % (
            mail["Date"].datetime.astimezone(UTC).ctime().encode(),
            bytes(mail).replace(b"\nFrom ", b"\n>From "),
        )
        for mail in mails
    )


def mhonarc(folder, mails, *options):
    """Add mail to a month's folder in condor-users' layout, with two messages to an index page."""
    if not shutil.which("mhonarc"):
        pytest.skip("needs the mhonarc program")
    folder.mkdir(parents=True, exist_ok=True)
    layout = "-htmlext shtml -idxfname index.shtml -tidxfname threads.shtml -multipg -idxsize 2"
    command = ["mhonarc", "-add", "-quiet", "-spammode", *layout.split(), *options]
    subprocess.run([*command, "-outdir", folder, "--", "-"], input=as_mbox(mails), check=True)


def top_page(folder, links):
    anchors = "".join(f'<li><a href="{link}">{link}</a>' for link in links)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "index.html").write_text(f"<html><body><ul>{anchors}</ul></body></html>")


def pipermail_page(mail, previous=None, early=False):
    """With the elements of Mailman 2.1's article page; `early` for its first versions' link."""
    subject = mail["Subject"].removeprefix("Re: ")
    named = (mail["In-Reply-To"] or "").strip("<>") if early else mail["Message-ID"]
    title = subject if early else f"Re: {subject}"
    mailto = f"mailto:list%40example.org?Subject={quote(title)}&In-Reply-To={quote(named)}"
    before = previous and escape(previous["Subject"].removeprefix("Re: "))
    return f"""<HTML><HEAD><TITLE> {escape(subject)}</TITLE><LINK REL="made" HREF="{mailto}">
        {'<LINK REL="Previous" HREF="000000.html">' if before else ""}</HEAD>
        <BODY><H1>{escape(subject)}</H1> <B>Ann Example</B>
        <A HREF="{mailto}">ann at example.org
        </A><BR><I>{mail["Date"].datetime:%a %b %e} 13:00:00 CET {mail["Date"].datetime:%Y}</I>
        {f'<UL><LI>Previous message: <A HREF="000000.html">{before}</A></UL>' if before else ""}
        <!--beginarticle--><PRE>{escape(mail.get_content())}</PRE><!--endarticle--></BODY></HTML>"""


def pipermail(root, mails, in_text=slice(None)):
    """A site with the one month 2006-December, whose text holds only some of the mail."""
    names = [f"{number:06}.html" for number in range(len(mails))]
    top_page(root, ["2006-December/", "2006-December.txt.gz"])
    top_page(root / "2006-December", names)
    for name, mail in zip(names, mails, strict=True):
        (root / "2006-December" / name).write_text(pipermail_page(mail))
    (root / "2006-December.txt.gz").write_bytes(gzip.compress(as_mbox(mails[in_text])))


def reply(status=200, data=b"", length=None, **headers):
    """A fault: this reply in place of the file. A `length` past the data cuts the connection."""

    def send(handler):
        handler.send_response(status)
        handler.send_header("Content-Length", str(length or len(data)))
        for name, value in headers.items():
            handler.send_header(name.replace("_", "-"), value)
        handler.end_headers()
        handler.wfile.write(data)

    return send


def hang_up(handler):
    """A fault: close the connection without a word."""


class Site(ThreadingHTTPServer):
    """Serves a folder on loopback. Each fault in `faults[path]` takes the place of one reply."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.faults = defaultdict(list)
        self.requests, self.times, self.agents = [], [], set()
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that hangs up on a faulty reply is what the tests expect."""


class Handler(SimpleHTTPRequestHandler):
    def __init__(self, request, address, site):
        super().__init__(request, address, site, directory=site.folder)

    def do_GET(self):
        site = self.server
        site.requests.append(self.path)
        site.times.append(time.monotonic())
        site.agents.add(self.headers["User-Agent"])
        if site.faults[self.path]:
            site.faults[self.path].pop(0)(self)
        else:
            super().do_GET()

    def log_message(self, *_):
        pass
