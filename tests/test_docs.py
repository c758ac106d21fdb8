"""Help and the docs keep up with the commands, and their examples run."""

import json
import re
import shlex
import shutil
from itertools import takewhile
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from web_archive import Site, mail, pipermail
from web_mail import serving

from cli.examples import EXAMPLES
from cli.main import main

ROOT = Path(__file__).parent.parent
SOLVED = ROOT / "tests" / "fixtures" / "solved"
PAGES = {
    path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
COMMANDS = {name: main.get_command(click.Context(main), name) for name in EXAMPLES}
OPTIONS = {
    name: {flag: param for param in command.params for flag in param.opts if flag.startswith("--")}
    for name, command in COMMANDS.items()
}

BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
SHELLS = {"sh", "bash", "shell", "console"}
INLINE = re.compile(r"`([^`]+)`")
OPTION = re.compile(r"(?<![\w-])--[a-z][\w-]*")
CALL = re.compile(r"(?:^|[|;&$=]|\buv run(?: -\S+)*|\bsudo -u \S+) *(?:\S*bin/)?condor-kb +(\S.*)")
LINK = re.compile(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)")
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
THREAD_ID = re.compile(r"ID|[a-z0-9]{6,12}|http.*")


def calls(script):
    """The arguments of each condor-kb in a script, up to a pipe or a redirection."""
    for line in script.replace("\\\n", " ").splitlines():
        if call := CALL.search(line):
            words = shlex.shlex(call[1], posix=True, punctuation_chars=True)
            words.whitespace_split = True
            yield tuple(takewhile(lambda word: word.strip("|&;<>()"), words))


def scripts(page):
    for language, text in BLOCK.findall(page):
        if language == "console":  # the other lines are output
            yield "\n".join(line for line in text.splitlines() if line.startswith("$ "))
        elif language in SHELLS:
            yield text


SCRIPTS = [script for page in PAGES.values() for script in scripts(page)]
SCRIPTS += [example for examples in EXAMPLES.values() for example in examples]
CALLS = sorted({call for script in SCRIPTS for call in calls(script)})


def test_calls_are_found_wherever_a_script_puts_them():
    script = """uv run condor-kb serve  # then open the page
    condor_q | /opt/bin/condor-kb search --query 'date:>2019' \\
        --json > out
    useradd --home-dir /var/lib/condor-kb --system condor-kb"""
    assert list(calls(script)) == [("serve",), ("search", "--query", "date:>2019", "--json")]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_help_with_an_example(name):
    assert COMMANDS[name].help
    assert all(option.help for option in OPTIONS[name].values())
    shown = CliRunner().invoke(main, [name, "--help"]).stdout
    assert f"condor-kb {name}" in shown.partition("Example")[2]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_takes_db_and_the_docs_name_it_and_its_options(name):
    text = "\n".join(PAGES.values())
    assert f"condor-kb {name}" in text
    assert "--db" in OPTIONS[name]
    assert set(OPTIONS[name]) <= set(OPTION.findall(text))


@pytest.mark.parametrize("page", PAGES)
def test_every_option_that_a_page_names_exists(page):
    """Inline code is ours if it begins with an option, a command's name or condor-kb."""
    anywhere = {flag for flags in OPTIONS.values() for flag in flags}
    for code in INLINE.findall(BLOCK.sub("", PAGES[page])):
        first = code.removeprefix("uv run ").removeprefix("condor-kb ").split(" ")[0]
        if first in COMMANDS or OPTION.match(first):
            known = {*OPTIONS.get(first, anywhere), "--help", "--version"}
            assert set(OPTION.findall(code)) <= known, code


@pytest.mark.parametrize("page", PAGES)
def test_every_link_within_the_docs_leads_somewhere(page):
    folder = ROOT if page == "README.md" else ROOT / "docs"
    for name, anchor in LINK.findall(BLOCK.sub("", PAGES[page])):
        target = folder / (name or page)
        assert target.exists(), name
        if anchor:
            headings = HEADING.findall(target.read_text("utf-8").lower())
            assert anchor in {re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings}


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory, solved_db):
    """For each option that names a file or an address, a fixture or a server on loopback."""
    folder = tmp_path_factory.mktemp("docs")
    pipermail(folder / "archive", [mail("a", "[pool-users] Held")])
    (folder / "batch").write_text('{"text": "ledger is corrupt"}\n')
    (folder / "notes").mkdir()
    with Site(folder / "archive") as archive, serving(solved_db) as server:
        yield {
            "--batch": folder / "batch",
            "--engine": "",
            "--file": SOLVED / "paste.log",
            "--host": "127.0.0.1",
            "--list": "pool-users",
            "--month": "2006-12",
            "--notes": folder / "notes",
            "--port": 0,
            "--rate": 1000,
            "--server": server,
            "--since": "2006-01",
            "--url": f"{archive.url}/",
        }


def against_fixtures(call, stand_ins, thread):
    """The call as written, but for what would name the reader's own files, hosts and mail."""
    name, *rest = call
    if name not in COMMANDS:
        return list(call)
    args, words = [name], iter(rest)
    for word in words:
        flag, _, value = word.partition("=")
        if flag in OPTIONS[name] and not OPTIONS[name][flag].is_flag:
            args += [flag, stand_ins.get(flag, value or next(words))]
        elif word.startswith("--"):
            args.append(word)
        elif name == "show" and THREAD_ID.fullmatch(word):
            args.append(thread)
        else:
            mine = {"ingest": SOLVED / "thread.mbox", "remove": "question@example.org"}
            args.append(mine.get(name, word))
    # Defaults are replaced too: a test must not reach the real archive, or take a port.
    forced = ["--url", "--rate"] if name == "sync" else ["--url"] if "--sync" in args else []
    forced += ["--port"] * (name == "serve")
    return [str(arg) for arg in args + [x for flag in forced for x in (flag, stand_ins[flag])]]


@pytest.mark.parametrize("call", CALLS, ids=shlex.join)
def test_an_example_runs(call, stand_ins, solved_db, tmp_path, monkeypatch):
    db = shutil.copytree(solved_db, tmp_path / "kb")
    runner = CliRunner(env={"CONDOR_KB_DB": str(db)}, catch_exceptions=False)
    thread = json.loads(runner.invoke(main, ["export"]).stdout)["id"]
    args = against_fixtures(call, stand_ins | {"--db": db}, thread)
    if args[0] == "serve" and "--help" not in args:
        with serving(db, *args[1:]) as url:
            assert url.startswith("http://127.0.0.1:")
        return
    monkeypatch.chdir(tmp_path)
    done = runner.invoke(main, args, (SOLVED / "paste.log").read_text())
    assert done.exit_code == 0, done.output
    assert done.output
