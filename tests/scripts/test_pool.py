import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from django.apps import apps
from django.core.exceptions import ImproperlyConfigured

from bots.scripts.pool import Pool
from tests.support.waiting import wait_for

MATCH = {"kind": "pattern", "match": ["a", "a", True, False], "seconds": 1}
needs_proc = pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs Linux's /proc")


@pytest.fixture
def pool():
    made = Pool(2**26, idle_seconds=0.05)
    yield made
    made.close()


def test_the_pool_grows_for_busy_workers_and_shrinks_to_one(pool):
    assert pool.size == 0
    with pool.worker(), pool.worker(), pool.worker():
        assert pool.size == 3
    wait_for(lambda: pool.size == 1)
    with pool.worker() as worker:
        assert worker.perform(MATCH, print) == ("done", True)


def test_a_worker_that_died_while_idle_is_replaced(pool):
    with pool.worker() as first:
        first.stop()
    with pool.worker() as second:
        assert second.perform(MATCH, print) == ("done", True) and pool.size == 1


@needs_proc
def test_a_worker_has_no_environment_and_dies_with_its_parent():
    program = f"""
from bots.scripts.pool import Worker
worker = Worker(2**26)
worker.perform({MATCH}, print)
print(worker._process.pid, flush=True)
input()
"""
    with subprocess.Popen(
        [sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as parent:
        worker = Path(f"/proc/{int(parent.stdout.readline())}")
        assert (worker / "environ").read_bytes() == b""
        parent.kill()

    def has_ended():
        try:
            return "zombie" in (worker / "status").read_text()
        except OSError:
            return True

    wait_for(has_ended)


@pytest.mark.parametrize(("limit", "value"), [("script_seconds", 0), ("script_bytes", 64)])
def test_a_limit_that_cannot_work_is_named_at_start(settings, limit, value):
    settings.LIMITS = replace(settings.LIMITS, **{limit: value})
    with pytest.raises(ImproperlyConfigured, match=f"LITEBOT_MAX_{limit.upper()}"):
        apps.get_app_config("scripts").ready()
