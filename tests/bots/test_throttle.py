import pytest

from bots import login, throttle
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
    for window in throttle._requests._windows.values():
        window.closes -= 60
    throttle.admit("192.0.2.1")
    assert list(throttle._requests._windows) == ["192.0.2.1"]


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
    assert len(throttle._requests._windows) == 10


def test_an_address_that_guesses_passwords_has_to_wait(client, django_user_model, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.TRUSTED_PROXIES = ["127.0.0.1"]
    django_user_model.objects.create_user("ann", password="right", is_staff=True)

    def sign_in(password, address="192.0.2.1"):
        client.cookies.clear()
        form = {"username": "ann", "password": password}
        return client.post("/admin/login/", form, headers={"X-Forwarded-For": address})

    # Signing in costs no guess, and gives none back.
    for _ in range(login.MOST_GUESSES):
        assert sign_in("right").status_code == 302
        assert "enter the correct" in sign_in("wrong").text
    assert "Too many failed sign-ins" in sign_in("right").text
    assert client.get("/api/bots").status_code == 401
    assert sign_in("right", "192.0.2.2").status_code == 302
    login._guesses._windows["192.0.2.1"].closes -= 600
    assert sign_in("right").status_code == 302
