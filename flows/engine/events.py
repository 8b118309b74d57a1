"""What can begin a turn, and the signals with which a waiting step is resumed."""

from typing import TypeAlias

from msgspec import UNSET

from flows.engine.calls import Record
from flows.engine.values import Json, JsonObject


class Tagged(Record, tag_field="kind"):
    pass


class UserMessage(Tagged, tag="message"):
    """Without `text` it only opens the session, or has the waiting question repeated."""

    text: str | None = None
    after: int | None = None
    restart: bool = False
    input: JsonObject = {}
    variables: JsonObject = {}
    # The bot that the message's keywords switched to.
    switch_to: str | None = None
    # Spoken in a call, where a flow bot answers from its system prompt.
    voice: bool = False


class Timer(Tagged, tag="timer"):
    """Ends every wait that is due."""


class Settle(Tagged, tag="settle"):
    """Ends one wait: decides an approval, cuts a sleep short, or lets a preview's held effect go."""

    id: int
    approved: bool = True
    by: str = ""
    comment: str = ""
    allow: bool = False
    always: bool = False
    result: Json = UNSET


class OperatorMessage(Tagged, tag="operator"):
    text: str
    by: str = ""


class Release(Tagged, tag="release"):
    """An operator hands the conversation back."""

    by: str = ""


class Retry(Tagged, tag="retry"):
    """An operator has a failed run try its failed step again. `seq` names the turn that failed."""

    seq: int
    by: str = ""


class Close(Tagged, tag="close"):
    """Ends the session without a word, and withdraws its waits, because its bot is gone."""


Event: TypeAlias = UserMessage | Timer | Settle | OperatorMessage | Release | Retry | Close


class Reply(Tagged, tag="reply"):
    """The user's words. `value` is set where they were already read, as for an answer that is kept."""

    text: str
    value: Json = UNSET
    # A model found the words in a longer message.
    proposed: bool = False


class TimedOut(Tagged, tag="timedOut"):
    pass


class Decision(Tagged, tag="decision"):
    approved: bool
    by: str = ""
    comment: str = ""


class Returned(Tagged, tag="returned"):
    """The frame that the step entered has finished."""

    input: JsonObject
    unsaid: str = ""


Signal: TypeAlias = Reply | TimedOut | Decision | Returned
