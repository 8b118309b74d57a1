"""Turns as callers see them. The same objects are a socket's frames and the body of a POST's reply."""

from msgspec import UNSET

from flows.engine.events import UserMessage
from flows.engine.record import Message, Snapshot, TurnRecord
from flows.engine.state import Recording, State, WaitKind
from flows.engine.values import JsonObject


def message(entry: Message) -> JsonObject:
    shown: JsonObject = {"seq": entry.seq, "role": entry.role, "text": entry.text}
    if entry.options:
        shown["options"] = entry.options
    if entry.expects:
        shown["expects"] = entry.expects
    return shown


def message_frame(session_id: str, entry: Message, message_id: str | None = None) -> JsonObject:
    frame = {"type": "message", "sessionId": session_id, **message(entry)}
    return frame | {"messageId": message_id} if message_id and entry.role == "user" else frame


def reply(session_id: str, record: TurnRecord, message_id: str | None, signed_in: bool) -> JsonObject:
    summary = record.summary
    said = [message(entry) for entry in record.messages if entry.role != "user"]
    data = {
        "sessionId": session_id,
        "botId": summary.bot,
        "status": summary.status,
        "response": "\n\n".join([entry["text"] for entry in said]),
        "messages": said,
        "shouldEscalate": summary.escalate,
        "shouldHangup": summary.hangup,
        "botSwitched": summary.switched,
    }
    if message_id is not None:
        data["messageId"] = message_id
    if isinstance(record.event, UserMessage) and record.event.text is not None:
        data["userSeq"] = record.seq
    if summary.output is not UNSET:
        data["output"] = summary.output
    if summary.error:
        data["error"] = summary.error.as_json() if signed_in else {"code": summary.error.code}
    return data


def closing(data: JsonObject) -> JsonObject:
    """The `turn` frame for a reply. Its trace has gone ahead, as `flow_step` frames."""
    frame = {"type": "turn", **data}
    frame.pop("trace", None)
    return frame


def flow_step(snapshot: Snapshot) -> JsonObject:
    visit = snapshot.visit
    step = {
        "nodeId": visit.node,
        "stepType": snapshot.step_type,
        "from": visit.previous,
        "exit": visit.exit,
        "waiting": visit.waiting,
        "error": visit.error and visit.error.as_json(),
        "ms": visit.ms,
        "logs": visit.logs or [],
        "calls": [call(recording) for recording in visit.calls or ()],
        "data": {"input": snapshot.input, "session_storage": snapshot.variables},
    }
    return step | {"botId": visit.bot} if visit.bot else step


def call(recording: Recording) -> JsonObject:
    error = recording.error and recording.error.as_json()
    return {"request": recording.request, "result": recording.result, "error": error, "ms": recording.ms}


def waits(state: State) -> list[JsonObject]:
    """What a preview waits for, so that the builder can offer to settle it."""
    return [
        {
            "id": wait.id,
            "nodeId": branch.node,
            "kind": wait.kind,
            "title": wait.title,
            "call": branch.journal[-1].request if wait.kind is WaitKind.EFFECT else None,
        }
        for branch, wait in state.waiting()
    ]
