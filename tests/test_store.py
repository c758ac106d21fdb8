import sqlite3
from contextlib import closing

import pytest
from mailboxes import held, shape

from kb import migrations
from kb.errors import Unavailable
from kb.identity import post_id
from kb.records import Message
from kb.store import FILE, reading
from kb.writer import writing

QUESTION = Message(message_id="a", subject="Held", text="Why?")
REPLY = Message(message_id="b", subject="Re: Held", references=("a",), text="Because.")


@pytest.fixture
def folder(tmp_path):
    with writing(tmp_path) as writer:
        writer.add([QUESTION])
    return tmp_path


def sql(folder, statement):
    with closing(sqlite3.connect(folder / FILE, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def test_a_missing_store_is_empty_and_reading_does_not_create_it(tmp_path):
    assert held(tmp_path / "kb") == {}
    assert not (tmp_path / "kb").exists()


@pytest.mark.parametrize("opening", [reading, writing])
@pytest.mark.parametrize(
    ("change", "cause"),
    [("user_version = 999", "from a newer condor-kb"), ("application_id = 1", "another program")],
)
def test_a_newer_or_foreign_store_is_refused_untouched(folder, opening, change, cause):
    sql(folder, f"PRAGMA {change}")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with pytest.raises(Unavailable, match=cause), opening(folder):
        pass
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize("opening", [reading, writing])
def test_a_damaged_store_is_named_and_left_alone(folder, opening):
    damaged = (folder / FILE).read_bytes()[:5000]
    (folder / FILE).write_bytes(damaged)
    with pytest.raises(Unavailable, match=FILE), opening(folder) as store:
        store.months()
    assert (folder / FILE).read_bytes() == damaged


@pytest.mark.parametrize("opening", [reading, writing])
def test_a_file_is_no_knowledge_base(folder, opening):
    with pytest.raises(Unavailable, match="not a folder"), opening(folder / FILE):
        pass


@pytest.mark.parametrize("opening", [reading, writing])
def test_an_older_store_is_migrated_once_and_keeps_its_mail(folder, opening, monkeypatch):
    steps = [*migrations.MIGRATIONS, "CREATE TABLE later (x);", "INSERT INTO later VALUES (1);"]
    monkeypatch.setattr(migrations, "MIGRATIONS", steps)
    for _ in range(2):
        with opening(folder):
            pass
    assert sql(folder, "SELECT * FROM later, pragma_user_version") == [(1, len(steps))]
    assert held(folder) == {"a": QUESTION}


def test_a_failed_migration_changes_nothing(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "MIGRATIONS", [*migrations.MIGRATIONS, "DELETE FROM bodies; NO;"])
        with pytest.raises(Unavailable), writing(folder):
            pass
    assert held(folder) == {"a": QUESTION}


def test_readers_see_only_what_is_committed(folder):
    with writing(folder) as writer:
        writer.add([REPLY])
        assert set(held(folder)) == {"a"}
        writer.commit()
        assert set(held(folder)) == {"a", "b"}


def test_only_new_mail_starts_a_revision_and_it_names_the_thread(folder):
    with writing(folder) as writer:
        before = writer.revision()
        writer.add([QUESTION])
        assert writer.revision() == before
        writer.add([REPLY])
        assert list(writer.changed_since(before.number)) == [post_id(QUESTION)]


def test_threads_can_be_derived_again(folder):
    with writing(folder) as writer:
        writer.add([REPLY])
    right = shape(folder)
    sql(folder, "UPDATE messages SET thread = id, parent = NULL")
    with writing(folder) as writer:
        writer.rethread_all(lambda done, total: None)
    assert shape(folder) == right
