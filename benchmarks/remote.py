"""An API and a speech provider on loopback that answer at once, and keep connections open as real ones do."""

from aiohttp import web
from aiohttp.test_utils import TestServer


async def echo(request: web.Request) -> web.Response:
    return web.json_response(dict(request.query))


async def transcribe(request: web.Request) -> web.Response:
    with (await request.post())["file"].file as utterance:
        return web.json_response({"text": utterance.read().decode()})


async def speak(request: web.Request) -> web.Response:
    return web.Response(body=(await request.json())["input"].encode())


def remote() -> TestServer:
    application = web.Application()
    application.router.add_get("/echo", echo)
    application.router.add_post("/v1/audio/transcriptions", transcribe)
    application.router.add_post("/v1/audio/speech", speak)
    return TestServer(application)
