from bots import background


async def test_a_failing_job_is_started_again_and_logged_once(monkeypatch, caplog):
    monkeypatch.setattr(background, "RESTART_SECONDS", 0)
    monkeypatch.setattr(background.logger, "handlers", [caplog.handler])
    monkeypatch.setattr(background.logger, "propagate", False)
    attempts = []

    async def job():
        attempts.append(len(attempts))
        if len(attempts) < 5:
            raise ConnectionError

    await background._keep_running(job)
    assert len(attempts) == 5 and len(caplog.records) == 1
