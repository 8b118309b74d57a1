"""The order and the 100 steps on LangGraph, behind just enough of LiteBot's protocol to share its callers.

This is LangGraph's fastest durable mode: nodes are async, so none needs a thread, and a turn writes one
checkpoint, at its end. It checks no sign-in, keeps no transcript and ignores `messageId`.
"""

import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TypedDict
from uuid import uuid4

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel
from langgraph.types import Command, interrupt
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket

bots: dict[str, Pregel] = {}


class Variables(TypedDict, total=False):
    dish: str
    street: str
    receipt: dict
    count: int
    farewell: str


def node(writes: Callable[[dict], dict]) -> Callable[[Variables], Awaitable[dict]]:
    async def run(variables: Variables) -> dict:
        return writes(dict(variables))

    return run


def order() -> StateGraph:
    async def is_placed(variables: Variables) -> bool:
        return "receipt" in variables

    asking = [
        ("ask_dish", node(lambda _: {"dish": interrupt("What would you like?")})),
        ("ask_street", node(lambda _: {"street": interrupt("Where shall we bring it?")})),
        ("place", node(lambda known: {"receipt": {"dish": known["dish"], "street": known["street"]}})),
    ]
    thanks = "One {receipt[dish]} to {receipt[street]}."
    return (
        StateGraph(Variables)
        .add_sequence(asking)
        .add_node("thanks", node(lambda known: {"farewell": thanks.format_map(known)}))
        .add_node("sorry", node(lambda _: {"farewell": "The kitchen is closed."}))
        .add_conditional_edges("place", is_placed, {True: "thanks", False: "sorry"})
        .set_entry_point("ask_dish")
    )


def steps() -> StateGraph:
    counting = [(f"set{at}", node(lambda known: {"count": known["count"] + 1})) for at in range(100)]
    done = ("done", node(lambda known: {"farewell": f"Reached {known['count']}."}))
    return StateGraph(Variables).add_sequence([*counting, done]).set_entry_point("set0")


async def take_turn(body: dict) -> dict:
    session = body.get("sessionId") or f"{body['botId']}:{uuid4()}"
    variables = await bots[session.partition(":")[0]].ainvoke(
        Command(resume=body["message"]) if "sessionId" in body else {"count": 0},
        {"configurable": {"thread_id": session}, "recursion_limit": 1000},
        durability="exit",
    )
    response = variables.get("farewell") or variables["__interrupt__"][0].value
    return {"type": "turn", "sessionId": session, "response": response}


async def over_post(request: Request) -> Response:
    return JSONResponse({"data": await take_turn(await request.json())})


async def over_socket(socket: WebSocket) -> None:
    await socket.accept()
    async for frame in socket.iter_json():
        await socket.send_json(await take_turn(frame))


@asynccontextmanager
async def checkpointing(_: Starlette) -> AsyncIterator[None]:
    url = os.environ.get("DATABASE_URL")
    kind = AsyncPostgresSaver if url else AsyncSqliteSaver
    async with kind.from_conn_string(url or "checkpoints.sqlite3") as checkpointer:
        await checkpointer.setup()
        bots.update({graph.__name__: graph().compile(checkpointer) for graph in (order, steps)})
        yield


application = Starlette(
    lifespan=checkpointing,
    routes=[
        Route("/healthz", Response()),
        Route("/api/chat", over_post, methods=["POST"]),
        WebSocketRoute("/chat", over_socket),
    ],
)
