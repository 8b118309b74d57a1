"""What flow tests keep from being saved or published."""

from typing import Any

from bots.models import Bot
from bots.refusals import Refusal
from chat.testing import runner
from chat.testing.cast import Cast, stored_bots
from flows.engine.values import JsonObject


def require_readable_tests(instance: Bot, **_: Any) -> None:
    if instance.archived_at is None:
        runner.readable(instance.tests)


def require_passing_tests(bot: Bot, graph: JsonObject) -> None:
    if not (tests := runner.readable(bot.tests)):
        return
    report = runner.run(Cast.of(bot.as_settings(), graph, stored_bots()), tests)
    for result in report.results:
        if failure := result.failure:
            message = (
                f"{report.failed} of {len(tests)} flow tests failed, so nothing was published. "
                f'Test "{result.name}", turn {failure.turn}: {failure.message} '
                "Fix the flow or the test, or publish with `force`."
            )
            raise Refusal(409, "tests_failed", message, results=report.as_json()["results"])
