"""What this process tells Prometheus."""

from prometheus_client import Counter, Gauge, Histogram

from flows.engine.calls import ModelReply
from flows.engine.state import Status

_turns = Histogram(
    "litebot_turn_seconds",
    "Turns, by the status that they ended in.",
    ["status"],
    buckets=(0.005, 0.025, 0.1, 0.5, 2, 10, 60),
)
_by_status: dict[Status, Histogram] = {
    status: _turns.labels(status.value) for status in Status if status is not Status.RUNNING
}
_tokens = Counter("litebot_model_tokens", "Tokens sent to and received from models.", ["direction"])

recoveries = Counter("litebot_recoveries", "Turns taken over from a server that stopped.")
storage_failures = Counter("litebot_storage_failures", "Turns refused because the database failed.")
sockets = Gauge("litebot_sockets", "Open chat sockets.")
running = Gauge("litebot_running_turns", "Turns that are running, or waiting for their session.")


def count_turn(status: Status, seconds: float) -> None:
    _by_status[status].observe(seconds)


def count_tokens(reply: ModelReply) -> None:
    _tokens.labels("input").inc(reply.input_tokens)
    _tokens.labels("output").inc(reply.output_tokens)
