"""The fixtures that tests/README.md describes."""

import os
import signal
from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("tests.support")

from tests.support.api import ApiStandIn  # noqa: E402
from tests.support.model import shared_stand_in  # noqa: E402
from tests.support.server import Server  # noqa: E402
from tests.support.services import Nginx, Postgres, Redis  # noqa: E402

pytest_plugins = ["tests.support.browser", "tests.support.model"]

OWN_SERVERS = pytest.StashKey[list]()


@pytest.fixture(scope="session")
def _api():
    with ApiStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def api(_api):
    _api.reset()
    return _api


@pytest.fixture(scope="session")
def stand_ins(_api):
    """The environment that points a server at `api` and `model`."""
    return {"LITEBOT_OUTBOUND_ALLOW": _api.address, **shared_stand_in().environment}


@pytest.fixture(scope="session")
def server(stand_ins):
    with Server(**stand_ins) as shared:
        yield shared


@pytest.fixture
def new_server(stand_ins, request):
    """Makes a `Server` for this test alone. Call its `start`."""
    with ExitStack() as cleanup:

        def make(*arguments, **environment):
            made = Server(*arguments, **{**stand_ins, **environment})
            cleanup.callback(made.close)
            request.node.stash.setdefault(OWN_SERVERS, []).append(made)
            return made

        yield make


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as service:
        yield service


@pytest.fixture(scope="session")
def redis():
    with Redis() as service:
        yield service


@pytest.fixture
def nginx():
    return Nginx()


def pytest_configure():
    # Servers have their own process groups, so only teardown ends them.
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def refuse_skips(report):
    if report.skipped and os.environ.get("LITEBOT_TEST_NO_SKIPS") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"{report.longrepr[2]}, and LITEBOT_TEST_NO_SKIPS is set."
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return refuse_skips((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = refuse_skips((yield))
    if report.failed:
        used = [*(item.funcargs or {}).values(), *item.stash.get(OWN_SERVERS, [])]
        logs = [each.log[-5000:] for each in used if isinstance(each, Server)]
        report.sections += [("server log", log) for log in logs if log]
    return report
