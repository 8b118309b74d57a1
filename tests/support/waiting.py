"""Waiting for things that happen in other processes."""

import socket
import time

TIMEOUT = 30


def wait_for(condition, timeout=TIMEOUT):
    """Calls `condition` until it returns something true, and returns that."""
    give_up = time.monotonic() + timeout
    while time.monotonic() < give_up:
        if outcome := condition():
            return outcome
        time.sleep(0.03)
    raise AssertionError(f"Still not true after {timeout} s: {condition}")


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def accepts_connections(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
