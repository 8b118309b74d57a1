"""Kills the server at one commit: just before the third of a session "before-3", just after for "after-3"."""

import os
import signal
from pathlib import Path

from django.conf import settings

from bots import background


@background.job
async def sabotage():
    from chat.runtime import running, store, timers

    running.LEASE_SECONDS = timers.LEASE_SECONDS = 1
    submit = store.submit

    def count(session_id, moment):
        tally = Path(settings.DATA_DIR, f"{session_id}.{moment}")
        with tally.open("a") as file:
            file.write("x")
        if session_id == f"{moment}-{tally.stat().st_size}":
            tally.with_suffix(".killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)

    def submit_and_die(commit, done):
        def written(error):
            count(commit.session_id, "after")
            done(error)

        count(commit.session_id, "before")
        submit(commit, written)

    store.submit = submit_and_die
