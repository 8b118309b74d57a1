"""Tools for the templates. They keep nothing and call nobody, and a real tool of the same name wins."""

import datetime
import secrets

from bots.tools import tool
from flows.engine.values import JsonObject

SATURDAY = 5


def _number() -> int:
    return 1000 + secrets.randbelow(9000)


@tool(name="createOrder", fallback=True)
async def create_order(item: str, address: str) -> JsonObject:
    """Demo tool: pretends to place an order, and returns its id."""
    return {"id": _number(), "item": item, "address": address}


@tool(name="getDepartments", fallback=True, idempotent=True)
async def get_departments() -> list[str]:
    """Demo tool: lists the departments of a made-up clinic."""
    return ["General practice", "Dermatology", "Pediatrics", "Physiotherapy"]


@tool(name="bookAppointment", fallback=True)
async def book_appointment(
    department: str, date: datetime.date, time: datetime.time, name: str, email: str = ""
) -> JsonObject:
    """Demo tool: pretends to book an appointment. Returns a reference, or on a weekend a problem."""
    if date.weekday() >= SATURDAY:
        return {"problem": "The clinic is closed on weekends."}
    return {"reference": f"A-{_number()}"}


@tool(name="saveLead", fallback=True)
async def save_lead(
    name: str,
    email: str,
    company: str | None = None,
    teamSize: float | None = None,
    interests: list[str] | None = None,
    phone: str | None = None,
) -> JsonObject:
    """Demo tool: pretends to add a lead to a CRM, and returns its id."""
    return {"id": _number()}


@tool(name="getOrder", fallback=True, idempotent=True)
async def get_order(number: str) -> JsonObject | None:
    """Demo tool: makes up an order. Even numbers cost $120, odd ones $35, and none begins with 9."""
    if number.startswith("9"):
        return None
    is_even = number.endswith(tuple("02468"))
    return {"item": "Wool blanket", "total": 120} if is_even else {"item": "Desk lamp", "total": 35}


@tool(name="issueRefund", fallback=True)
async def issue_refund(number: str, amount: float, reason: str) -> JsonObject:
    """Demo tool: pretends to refund an order, and returns a reference."""
    return {"reference": f"R-{_number()}"}
