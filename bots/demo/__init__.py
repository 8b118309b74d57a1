"""What `serve --demo` adds: the templates as public bots, and what they need in order to run at once."""

from dataclasses import replace
from pathlib import Path

from django.db import transaction

from bots import publishing, references
from bots.api.serializers import read_change
from bots.demo import tools  # noqa: F401  (importing it registers them)
from bots.knowledge.documents import add_document
from bots.knowledge.models import KnowledgeBase
from bots.models import Bot
from flows import templates
from flows.engine.values import JsonObject

RESEARCH_TEAM = "research-team"
# They have no provider of their own, and so use that of the research team.
AGENTS = {
    "research-lead": ("Research lead", "Plans the work, and asks only for the help that is needed."),
    "research-analyst": ("Research analyst", "Reports facts and figures from sources, and never guesses."),
    "research-skeptic": ("Research skeptic", "Looks for risks, weak evidence and what is missing."),
    "research-writer": ("Research writer", "Turns the team's notes into a short, plain answer."),
}


def install() -> None:
    """Adds each bot once. One that has been edited or deleted since is left as it is."""
    # The admin lists the newest first.
    for template in reversed(templates.all()):
        if _was_added(template.id):
            continue
        body = templates.export(template.id) | {"public": True, "description": template.bot_description()}
        with transaction.atomic():
            if template.id == RESEARCH_TEAM:
                body["provider"] = next(iter(references.names("provider")), "openai")
                _equip_research_team()
            _add(body)


def _was_added(bot_id: str) -> bool:
    """A deleted bot keeps its row."""
    return Bot.objects.filter(slug=bot_id).exists()


def _add(body: JsonObject) -> None:
    # The templates are known to pass their tests, and running those would slow the first start.
    publishing.save(None, replace(read_change(body), force=True), "demo")


def _equip_research_team() -> None:
    for bot_id, (name, description) in AGENTS.items():
        if not _was_added(bot_id):
            _add({"id": bot_id, "name": name, "description": description})
    base, is_new = KnowledgeBase.objects.get_or_create(
        slug="research-notes", defaults={"name": "Demo: notes of a made-up bike rental"}
    )
    for file in sorted(Path(__file__).with_name("notes").glob("*.md")) if is_new else ():
        add_document(base, file.name, file.read_bytes())
