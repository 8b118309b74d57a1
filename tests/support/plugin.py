"""The test servers' plug-in. Each tool first writes its call to the file that `Server.tool_calls` reads."""

import asyncio
import json
import os
import time
from pathlib import Path

from bots.tools import tool


def leave_evidence(name: str, text: str) -> None:
    with Path(os.environ["TOOL_CALLS_FILE"]).open("a") as file:
        file.write(json.dumps({"tool": name, "text": text}) + "\n")


@tool(name="record")
def record(text: str, seconds: float = 0) -> dict:
    """Records a text."""
    leave_evidence("record", text)
    time.sleep(seconds)
    return {"recorded": text}


@tool(name="recordAsync")
async def record_async(text: str, seconds: float = 0) -> dict:
    """Records a text, without a thread."""
    leave_evidence("recordAsync", text)
    await asyncio.sleep(seconds)
    return {"recorded": text}


@tool(name="lookUp", idempotent=True)
async def look_up(text: str, seconds: float = 0) -> str:
    """Gives a text back in capitals."""
    leave_evidence("lookUp", text)
    await asyncio.sleep(seconds)
    return text.upper()


@tool(name="explode")
def explode(text: str = "Boom") -> None:
    """Always fails."""
    leave_evidence("explode", text)
    raise RuntimeError(text)
