import pytest

from bots import throttle
from bots.refusals import Refusal


@pytest.mark.parametrize(
    ("peer", "forwarded_for", "expected"),
    [
        ("203.0.113.9", "192.0.2.1", "203.0.113.9"),
        ("10.0.0.1", "", "10.0.0.1"),
        ("10.0.0.1", "192.0.2.1, 198.51.100.2, 10.0.0.7", "198.51.100.2"),
        ("::ffff:10.0.0.1", "198.51.100.2:4711", "198.51.100.2"),
        ("10.0.0.1", "[2001:db8::7]:4711", "2001:db8::7"),
        ("10.0.0.1", "192.0.2.1, unknown", "10.0.0.1"),
    ],
)
def test_the_caller_is_the_rightmost_address_outside_the_proxies(settings, peer, forwarded_for, expected):
    settings.TRUSTED_PROXIES = ["10.0.0.0/8"]
    assert throttle.address(peer, forwarded_for) == expected


def test_each_address_gets_its_own_minute(limit):
    limit(requests_per_minute=1)
    throttle.admit("192.0.2.1")
    throttle.admit("192.0.2.2")
    with pytest.raises(Refusal, match="LITEBOT_RATE_LIMIT"):
        throttle.admit("192.0.2.1")
    for window in throttle._windows.values():
        window.closes -= 60
    throttle.admit("192.0.2.1")
    assert list(throttle._windows) == ["192.0.2.1"]


def test_one_ipv6_network_is_one_caller(limit):
    limit(requests_per_minute=1)
    throttle.admit("2001:db8::1")
    throttle.admit("2001:db8:0:1::1")
    with pytest.raises(Refusal):
        throttle.admit("2001:db8::2")


def test_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(throttle, "MOST_ADDRESSES", 10)
    for number in range(100):
        throttle.admit(f"192.0.2.{number}")
    assert len(throttle._windows) == 10
