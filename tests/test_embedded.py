"""What the embedded index does with its own files."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from engine_site import ARCHIVE, LEASE, THREADS, Site, mail
from mailboxes import save

from search import embedded

LATE = mail("late", "2021-01-01", "Cogs", "Where is the cog?\n")


@pytest.fixture
def site(tmp_path):
    held = Site(tmp_path, None)
    held.add(*ARCHIVE)
    return held


def generations(site):
    return list((site.db / "index").glob("*/"))


@pytest.mark.parametrize(
    ("step", "error"),
    [
        ("_document", ValueError("An IO error occurred: 'No space left on device'")),
        ("_write_durably", OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))),
    ],
)
def test_a_failed_write_says_so_and_leaves_only_the_old_index(site, monkeypatch, step, error):
    def fail(*_):
        raise error

    before = generations(site)
    monkeypatch.setattr(embedded, step, fail)
    done = site.run("reindex")
    assert done.exit_code == 1
    assert "cannot write the index" in done.stderr
    assert "No space left" in done.stderr
    assert "`condor-kb reindex`" not in done.stderr
    assert generations(site) == before
    assert site.searcher.size() == len(THREADS)


def test_an_error_in_making_documents_is_not_blamed_on_the_index(site):
    def changes():
        yield "gone"
        raise ValueError("a fault in deriving")

    with pytest.raises(ValueError, match=r"^a fault in deriving$"):
        site.engine.update(changes(), lambda: site.engine.view().state, fresh=True)


def test_a_run_that_changes_nothing_deletes_what_a_killed_rebuild_left(site):
    before = generations(site)
    save(site.db / "index" / "generation-0123456789ab" / "meta.json", "")
    site.add(LEASE)
    assert generations(site) == before


@pytest.mark.parametrize("name", ["mine", "202401011200", "generation-1"])
def test_a_folder_that_the_index_did_not_make_stays(site, name):
    file = save(site.db / "index" / name / "a.txt", "keep")
    assert site.run("reindex").exit_code == 0
    assert file.read_text() == "keep"
    assert len(generations(site)) == 2


def test_a_path_that_is_not_utf8_is_named_as_the_cause(site):
    site.db = site.db.rename(site.db.with_name("k\udcff"))
    done = site.run("reindex")
    assert done.exit_code == 1
    assert "Error: the index needs a path in UTF-8; rename " in done.stderr


def as_reader(site, *args):
    """Runs a command that may write nothing in the knowledge base, even if the tests are root's."""
    bound = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]
    call = [Path(sys.executable).with_name("condor-kb"), *args, "--db", site.db]
    subprocess.run(["chmod", "-R", "a-w", site.db], check=True)
    try:
        call = [*bound, *call] if os.geteuid() == 0 else call
        return subprocess.run(call, capture_output=True, text=True, timeout=60)
    finally:
        subprocess.run(["chmod", "-R", "u+rwX", site.db], check=True)


@pytest.mark.parametrize("behind", [False, True], ids=["current", "behind the store"])
def test_searching_needs_only_read_access(site, behind):
    if behind:
        site.store(LATE)
    done = as_reader(site, "search", "--query", "zanzibar")
    assert (done.returncode, done.stderr) == (0, "")
    assert "rebuild the zanzibar cache" in done.stdout


def test_the_store_is_read_with_read_access_alone(site):
    done = as_reader(site, "export")
    assert (done.returncode, len(done.stdout.splitlines())) == (0, len(THREADS))


@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o077, 0o600)])
def test_the_umask_decides_who_may_read_the_index(tmp_path, umask, mode):
    site, before = Site(tmp_path, None), os.umask(umask)
    try:
        site.add(LEASE)
        site.add(LATE)
    finally:
        os.umask(before)
    assert {file.stat().st_mode & 0o777 for file in generations(site)[0].iterdir()} == {mode}


@pytest.mark.parametrize("call", [("search", "gear"), ("serve", "--port", "0")], ids=" ".join)
@pytest.mark.parametrize("name", ["store.sqlite", "index/head.json", "index/*/meta.json"])
def test_a_file_that_may_not_be_read_is_named(site, call, name):
    (file,) = site.db.glob(name)
    file.chmod(0)
    done = as_reader(site, *call)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith(f"Error: you may not read {file}; ")
    assert "--server" in done.stderr


def test_a_reader_is_told_who_can_build_a_missing_index(site):
    shutil.rmtree(site.db / "index")
    done = as_reader(site, "search", "gear")
    assert done.returncode == 1
    assert "have its owner run `condor-kb reindex`" in done.stderr


@pytest.mark.parametrize("links", [True, False], ids=["hard links", "copies"])
def test_an_update_leaves_the_published_generation_as_it_is(site, monkeypatch, links):
    def refuse(*_):
        raise OSError(errno.EXDEV, os.strerror(errno.EXDEV))

    (old,) = generations(site)
    before = {file: file.read_bytes() for file in old.iterdir()}
    monkeypatch.setattr(embedded.Embedded, "_sweep", lambda self: None)
    if not links:
        monkeypatch.setattr(os, "link", refuse)
    site.add(LATE, mail("more", "2021-01-02", "Re: Paint", "Rust.\n", to=["red"]))
    assert {file: file.read_bytes() for file in old.iterdir()} == before
    assert site.searcher.size() == len(THREADS) + 1
