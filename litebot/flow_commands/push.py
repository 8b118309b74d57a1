"""Creates or updates a bot on the server at LITEBOT_URL, using LITEBOT_TOKEN, and publishes it."""

import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.text import slugify

from bots.refusals import Refusal
from flows import exports
from flows.engine.values import JsonObject, as_text
from litebot.flow_commands import files, remote


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="FILE")
    parser.add_argument("--id", dest="bot_id", metavar="ID", help="the bot to store it as, if not the file's")
    parser.add_argument("--draft", action="store_true", help="store the flow without making it live")
    parser.add_argument("--force", action="store_true", help="publish even if the bot's flow tests fail")


def run(*, path: Path, bot_id: str | None, draft: bool, force: bool, **_: Any) -> None:
    content = files.read_json(path)
    is_flow_file = exports.is_graph(content)
    bot = files.as_bot(path, content) | ({"name": path.stem} if is_flow_file else {})
    bot_id = bot_id or as_text(bot.get("id")) or slugify(as_text(bot.get("name")))
    if not bot_id:
        raise files.FileError(path, "Say which bot this is, with an `id` in the file or with --id.")
    request = {"id": bot_id, "publish": not draft, "force": force}

    with files.blamed_on(path):
        stored = _stored(bot_id)
        if stored is None:
            saved = remote.request("POST", "/api/bots", bot | request)
        else:
            if is_flow_file:
                # It says nothing about the bot's settings, so those stay.
                bot = {"_visualFlow": bot["_visualFlow"], "metadata": stored["metadata"] | bot["metadata"]}
            if _flow_text(bot) == _flow_text(stored):
                # The order of keys alone is no reason for a new version.
                bot.pop("_visualFlow", None)
            saved = remote.request("PUT", remote.bot_path(bot_id), bot | request)
    for warning in saved.get("warnings", []):
        print(f"{path}: warning: {files.describe(warning)}", file=sys.stderr)
    print(f'{"Updated" if stored else "Created"} "{bot_id}" on {remote.server_url()}.{_state(saved)}')


def _stored(bot_id: str) -> JsonObject | None:
    try:
        return remote.request("GET", remote.bot_path(bot_id))
    except Refusal as refusal:
        if refusal.status != 404:
            raise
        return None


def _flow_text(bot: JsonObject) -> str:
    return exports.as_file({"_visualFlow": bot.get("_visualFlow")})


def _state(bot: JsonObject) -> str:
    newest, live = bot["version"], bot["liveVersion"]
    if newest == live:
        return f" Version {live} is live." if live else ""
    return f" Version {newest} is a draft; {f'version {live}' if live else 'none'} is live."
