"""What the embedded index does with its own files."""

import errno
import os

import pytest
from engine_site import ARCHIVE, LEASE, THREADS, Site
from mailboxes import save

from search import embedded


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
