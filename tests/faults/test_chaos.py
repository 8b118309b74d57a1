from benchmarks import chaos


def test_kills_and_restarts_under_load_lose_nothing_and_repeat_nothing():
    counts = chaos.run(kills=4, callers=10)

    assert {fault: counts[fault] for fault in chaos.FAULTS if counts[fault]} == {}
    assert (counts["kills"], counts["Postgres restarts"], counts["Redis restarts"]) == (4, 1, 1)
    assert counts["timers fired"] >= 10 and counts["effects"] >= 20
