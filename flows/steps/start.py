from flows.engine.config import Entry
from flows.steps.parts.speaking import Speaking, Speaks


class StartConfig(Speaks, Entry):
    pass


class Start(Speaking[StartConfig]):
    """Begins a conversation, with a greeting if you write one."""

    type = "start"
    label = "Start"
    icon = "play"
    aliases = ("startNode",)
    is_entry = True
