"""Going back, starting over, cancelling and changing an answer, on any flow.

Each answer leaves a mark in its turn's undo log, with the run as it stood. Going back restores that, and
undoes the variable writes logged since.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import Raw, json

from flows.engine.context import Context
from flows.engine.events import Reply
from flows.engine.outcomes import Revise
from flows.engine.record import Given, Mark, Overwrite, RunBegan, Undo
from flows.engine.state import Branch, Frame, KnownAnswer, OpenWait, Phase, WaitKind
from flows.engine.turn import Turn
from flows.engine.values import JsonObject, as_text
from flows.engine.wording import may_be_repair, phrases, plain

REACH = 20
LONGEST_PHRASE = 200

_frames = json.Decoder(Frame)


class Command(NamedTuple):
    name: Literal["back", "restart", "cancel", "change"]
    subject: str = ""
    is_certain: bool = True


def read_commands(turn: Turn, wait: OpenWait, text: str) -> list[Command]:
    """The repairs that a whole message may ask for. An offered option always wins."""
    if len(text) > LONGEST_PHRASE or not may_be_repair(turn.bot, words := plain(text)):
        return []
    found = list(_commands(turn, words))
    offered = wait.question.options if found and wait.question else ()
    return [] if any(words in map(plain, map(as_text, option.values())) for option in offered) else found


def _commands(turn: Turn, words: str) -> Iterator[Command]:
    for name in ("back", "restart", "cancel"):
        if words in phrases(turn.bot, name):
            yield Command(name)
    for phrase in phrases(turn.bot, "change"):
        if words.startswith(phrase) and (subject := words[len(phrase) :].strip()):
            yield Command("change", subject, is_certain=words.startswith("/change "))


def asks_to_restart(turn: Turn, text: str) -> bool:
    return len(text) <= LONGEST_PHRASE and Command("restart") in _commands(turn, plain(text))


async def meant(turn: Turn, readings: list[Command]) -> Command | None:
    """A change has to name a question: "change my password" may well be an answer."""
    if readings[0].is_certain:
        return readings[0]
    steps = (node.step for graph in turn.graphs.values() for node in graph.listed if node.step.asks)
    names = {plain(name) for step in steps for name in (step.config.label, *step.writes())}
    # The questions of a sub-flow that has returned are in none of the run's graphs.
    answered = (entry for entry in await _log(turn, turn.state.run_began) if isinstance(entry, Mark))
    names.update(plain(name) for entry in answered for name in (entry.label, entry.variable))
    return next((command for command in readings if command.subject in names), None)


def mark(context: Context, answer: KnownAnswer, variable: str, label: str) -> None:
    """Notes an answer, before its variable is written."""
    turn, run = context.turn, context.turn.run
    entry = Mark(turn.state.next_id(), answer, variable, label, Raw(json.encode(run.frame)))
    turn.record.undo.append(entry)
    turn.logged.clear()
    run.marks = [*run.marks[1 - REACH :], (entry.id, turn.record.seq)]


async def changeable(turn: Turn) -> list[Mark]:
    """The answers that can still be changed, oldest first."""
    if not turn.run.marks:
        return []
    ids = {mark_id for mark_id, _ in turn.run.marks}
    return [e for e in await _log(turn, turn.run.marks[0][1]) if isinstance(e, Mark) and e.id in ids]


async def go_back(turn: Turn, subject: str = "") -> tuple[Branch, Mark] | None:
    """Returns to the last question, or to the one that `subject` names. None if that is out of reach."""
    marks = await changeable(turn)
    named = [n for n, m in enumerate(marks) if not subject or subject in (plain(m.label), plain(m.variable))]
    if not named:
        return None
    position, run = named[-1], turn.run
    target = marks[position]
    log = await _log(turn, run.marks[0][1])
    _undo(turn, log[next(n for n, e in enumerate(log) if isinstance(e, Mark) and e.id == target.id) :])
    run.known = [*(later.answer for later in marks[position + 1 :]), *run.known][:REACH]
    run.marks = run.marks[:position]
    run.frame = _frames.decode(target.frame)
    await turn.load_run()

    branch, wait = next((b, b.wait) for _, b in run.frame.walk() if b.wait and b.wait.kind is WaitKind.REPLY)
    branch.phase, branch.signal, branch.journal = Phase.WAITING, None, []
    wait.id, wait.seq = turn.state.next_id(), 0
    wait.due = None if wait.seconds is None else turn.ports.now() + wait.seconds
    return branch, target


async def revise(context: Context, outcome: Revise) -> None:
    """Changes an earlier answer to words that a model found in the user's message."""
    found = await go_back(context.turn, plain(outcome.variable))
    assert found is not None, "A step revises only what `changeable` lists."
    branch, _ = found
    branch.phase, branch.signal = Phase.READY, Reply(outcome.text, proposed=True)


async def undo_run(turn: Turn) -> None:
    """Takes back the variable writes of the unfinished run."""
    log = await _log(turn, turn.state.run_began)
    _undo(turn, log[max(n for n, entry in enumerate(log) if isinstance(entry, RunBegan)) :])


async def _log(turn: Turn, since: int) -> list[Undo]:
    return [*await turn.ports.undo_log(since), *turn.record.undo]


def _undo(turn: Turn, log: list[Undo]) -> None:
    restored: JsonObject = {}
    given: set[str] = set()
    for entry in reversed(log):
        if isinstance(entry, Given):
            given.update(entry.names)
        elif isinstance(entry, Overwrite) and entry.name not in given:
            restored[entry.name] = entry.old
    turn.write(restored)
