"""The one way to refuse a request, whichever transport brought it."""

from typing import Any


class Refusal(Exception):
    """Becomes a 4xx answer or an `error` frame. Whoever raises it has changed nothing."""

    def __init__(self, status: int, code: str, message: str, **details: Any) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.message = message
        self.details = details

    def as_json(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.message, **self.details}


def storage_unavailable(error: Exception, advice: str = "Try again.") -> Refusal:
    """Without the database's own words, which can name hosts and paths."""
    causes = {"full": "is full", "locked": "is locked", "disk": "cannot write to its disk"}
    cause = next((cause for word, cause in causes.items() if word in str(error)), "is unavailable")
    return Refusal(503, "storage_unavailable", f"The database {cause}. {advice}")
