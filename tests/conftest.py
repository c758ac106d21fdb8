"""What every test shares: no way to the user's own data, and no skips in CI."""

import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from cli.main import main

SOLVED = Path(__file__).parent / "fixtures" / "solved"
SETTINGS = ("CONDOR_KB_ENGINE", "CONDOR_KB_NOTES", "CONDOR_KB_SERVER")
SETTINGS += ("NO_COLOR", "PYTHONUNBUFFERED")


@pytest.fixture(autouse=True, scope="session")
def own_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in SETTINGS:
            patch.delenv(name, raising=False)
        patch.setenv("CONDOR_KB_DB", str(tmp_path_factory.mktemp("default") / "kb"))
        yield


@pytest.fixture(scope="session")
def solved_db(tmp_path_factory):
    """A knowledge base with one solved thread. Only for reading."""
    db = tmp_path_factory.mktemp("solved")
    done = CliRunner().invoke(main, ["ingest", "--db", str(db), str(SOLVED / "thread.mbox")])
    assert done.exit_code == 0, done.output
    return db


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return unskipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return unskipped((yield))


def unskipped(report):
    """CI installs all that the tests need, so a skip there would hide a check."""
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"Not allowed in CI. {report.longrepr[-1]}"
    return report
