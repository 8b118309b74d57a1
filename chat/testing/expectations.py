"""Comparing what a turn of a test expects with what came of it."""

from collections.abc import Iterator

from msgspec import UNSET, json, to_builtins

from chat.testing.format import ScriptedTurn
from chat.testing.watched import Scene, WatchedSession
from flows.engine.ports import Interrupted
from flows.engine.state import Status
from flows.engine.values import Json, JsonObject, as_text, dig
from flows.engine.variables import overlaid, unmerged_writes

LONGEST_QUOTE = 200


class Mismatch(Interrupted):
    """Ends a test. Raised during a call, it passes every error route."""

    def __init__(self, message: str, node_id: str | None, expected: Json = None, actual: Json = None) -> None:
        super().__init__(message)
        self.node_id = node_id
        self.expected = expected
        self.actual = actual


def matches(expected: Json, actual: Json) -> bool:
    """An object may have more fields than are expected, and null also stands for a missing one."""
    if isinstance(expected, dict):
        if expected.keys() == {"contains"} and not isinstance(actual, dict):
            return as_text(expected["contains"]) in as_text(actual)
        return isinstance(actual, dict) and all(matches(v, actual.get(k)) for k, v in expected.items())
    if isinstance(expected, list):
        return (
            isinstance(actual, list) and len(actual) == len(expected) and all(map(matches, expected, actual))
        )
    return expected == actual and isinstance(expected, bool) == isinstance(actual, bool)


def quote(value: Json) -> str:
    text = json.format(json.encode(value), indent=0).decode()
    return text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}…"


def variables_of(session: WatchedSession) -> JsonObject:
    """With what parallel branches have written so far."""
    run, values = session.state.run, session.variables.values
    return overlaid(values, unmerged_writes(run.frame) if run and not run.aborted else {})


def path_of(session: WatchedSession, scene: Scene) -> list[str]:
    """A step that waited and went on counts once."""
    visits = scene.visits_of(session.cast)
    return [v.node for n, v in enumerate(visits) if not (n and v.resumed and visits[n - 1].node == v.node)]


def unexpected_failure(turn: ScriptedTurn, session: WatchedSession, scene: Scene) -> Mismatch | None:
    error = next((record.summary.error for record in scene.records if record.summary.error), None)
    code, node = error and error.code, session.last_own_node()
    if turn.error is not None and code != turn.error:
        how = f"failed with {error.code}. {error.message}" if error else "did not fail."
        return Mismatch(f"Expected the error {turn.error}, but the run {how}", node, turn.error, code)
    if error and turn.error is None and turn.status != Status.FAILED:
        return Mismatch(f"The run failed with {error.code}. {error.message}", node, None, code)
    return None


def mismatches(turn: ScriptedTurn, session: WatchedSession, scene: Scene) -> Iterator[Mismatch]:
    """Causes before effects: a wrong turning explains a wrong reply."""
    last = session.last_own_node()
    yield from _path(turn.path, path_of(session, scene), last)
    yield from _replies(turn, session, scene)

    variables = variables_of(session)
    for name, expected in turn.variables.items():
        actual = variables[name] if name in variables else dig(variables, tuple(name.split(".")))
        if not matches(expected, actual):
            writers = (
                v.node for v in scene.visits_of(session.cast)[::-1] if name.split(".")[0] in (v.wrote or ())
            )
            yield _differs(f'the variable "{name}"', next(writers, last), expected, actual)
    output = scene.records[-1].summary.output if scene.records else UNSET
    if turn.output is not UNSET and not matches(turn.output, output := None if output is UNSET else output):
        yield _differs("the output", last, turn.output, output)
    if turn.status and turn.status != session.state.status:
        yield _differs("the status", last, turn.status, session.state.status.value)


def _differs(what: str, node_id: str | None, expected: Json, actual: Json) -> Mismatch:
    message = f"Expected {what} to be {quote(expected)}, but it is {quote(actual)}."
    return Mismatch(message, node_id, expected, actual)


def _path(expected: list[str], actual: list[str], last: str | None) -> Iterator[Mismatch]:
    ahead, passed = iter(actual), ""
    for node in expected:
        if node not in ahead:
            after = f' after "{passed}"' if passed else ""
            went = " → ".join(actual[-20:]) or "nowhere"
            yield Mismatch(f'Expected to pass "{node}"{after}, but went {went}.', last, expected, actual)
        passed = node


def _replies(turn: ScriptedTurn, session: WatchedSession, scene: Scene) -> Iterator[Mismatch]:
    texts, last, own = scene.texts, session.last_own_node(), scene.visits_of(session.cast)

    def speaker(text: str) -> str | None:
        return next((visit.node for visit in own if visit is scene.speakers.get(text)), last)

    if turn.bot is not None:
        expected = to_builtins([turn.bot] if isinstance(turn.bot, str) else turn.bot)
        for wanted, text in zip(expected, texts, strict=False):
            if not matches(wanted, text):
                message = f"Expected the bot to say {quote(wanted)}, but it said {quote(text)}."
                yield Mismatch(message, speaker(text), expected, texts)
        if len(texts) < len(expected):
            message = f"Expected the bot to say {quote(expected[len(texts)])}, but it did not."
            yield Mismatch(message, last, expected, texts)
        for text in texts[len(expected) :]:
            yield Mismatch(f"The bot also said {quote(text)}.", speaker(text), expected, texts)
    for part in [turn.contains] if isinstance(turn.contains, str) else turn.contains:
        if part not in "\n\n".join(texts):
            said = quote("\n\n".join(texts)) if texts else "nothing"
            yield Mismatch(
                f"Expected a reply with {quote(part)}, but the bot said {said}.", last, part, texts
            )
    labels = [option["label"] for option in scene.replies[-1].options] if texts else []
    if turn.options is not None and turn.options != labels:
        yield _differs("the list of options", last, turn.options, labels)
