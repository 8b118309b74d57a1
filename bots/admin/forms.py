"""A bot's settings as a form, with a proper control for each list and object."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.core import signing
from django.core.validators import ProhibitNullCharactersValidator
from django.template.loader import render_to_string
from django.utils.text import camel_case_to_spaces
from unfold import widgets

from bots import references, validators
from bots.models import Bot
from bots.publishing import Change
from flows.engine.wording import DEFAULTS, translated

PICKED = {"tools": "tool", "knowledge_bases": "knowledgeBase", "mcp_servers": "mcpServer"}
IN_METADATA = {"keywords": "keywords", "routing_group": "routingGroup"}


def _choices(*names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, name) for name in sorted({name for some in names for name in some if name})]


def _label(key: str) -> str:
    return camel_case_to_spaces(key).replace(".", ": ").capitalize()


def _in_words(value: Any) -> str:
    values = list(value.values()) if isinstance(value, dict) else value
    return ", ".join(values) if isinstance(values, list) else str(values or "")


class LinesField(forms.CharField):
    """A list of strings, one to a line."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=widgets.UnfoldAdminTextareaWidget({"rows": 3}), **options)

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        ProhibitNullCharactersValidator()(value)
        return [line.strip() for line in (value or "").splitlines() if line.strip()]

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(initial or [], data)


class ProseField(forms.CharField):
    def to_python(self, value: Any) -> Any:
        # Browsers send CRLF, which would rewrite every line of a prompt that came through the API.
        return super().to_python((value or "").replace("\r\n", "\n"))


class WordingWidget(forms.Widget):
    """A box for each built-in sentence, with the default as its placeholder."""

    defaults = DEFAULTS

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        rows = [(key, _label(key), (value or {}).get(key, ""), self.defaults[key]) for key in DEFAULTS]
        context = {"name": name, "rows": rows, "classes": " ".join(widgets.INPUT_CLASSES)}
        return render_to_string("admin/bots/bot/wording.html", context)

    def value_from_datadict(self, data: Mapping[str, Any], files: Any, name: str) -> dict[str, str]:
        return {key: text for key in DEFAULTS if (text := data.get(f"{name}-{key}", "").strip())}

    def value_omitted_from_data(self, data: Any, files: Any, name: str) -> bool:
        return False


class NamesField(forms.MultipleChoiceField):
    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, widget=widgets.UnfoldAdminCheckboxSelectMultipleWidget, **options)


class BotForm(forms.ModelForm):
    provider = forms.ChoiceField(required=False, widget=widgets.UnfoldAdminSelectWidget)
    tools = NamesField(help_text="What the model may call. A flow's own steps need nothing ticked here.")
    knowledge_bases = NamesField(help_text="Searched for passages that help with the answer.")
    mcp_servers = NamesField(label="MCP servers", help_text="The model may call their tools.")
    allowed_origins = LinesField(
        label="Allowed sites",
        help_text="Sites that may embed the widget, one to a line, such as https://shop.example.com.",
    )
    keywords = LinesField(help_text="One to a line. A message that names no bot goes to the best match.")
    routing_group = forms.CharField(
        required=False,
        widget=widgets.UnfoldAdminTextInputWidget,
        help_text="A keyword switches a conversation only between bots of the same group.",
    )
    time_zone = forms.ChoiceField(
        widget=widgets.UnfoldAdminSelectWidget, help_text="Decides what “today” is."
    )
    wording = forms.Field(
        required=False,
        widget=WordingWidget,
        help_text="An empty box keeps the default. Separate phrases with commas.",
    )

    class Meta:
        model = Bot
        fields = [
            *("name", "slug", "description", "public", "allowed_origins"),
            *("provider", "model", "system_prompt", "assist", "voice_runs_flow"),
            *("tools", "knowledge_bases", "mcp_servers", "time_zone", "locale", "wording"),
        ]
        field_classes = {"description": ProseField, "system_prompt": ProseField}
        widgets = {
            "description": widgets.UnfoldAdminTextareaWidget({"rows": 2}),
            "system_prompt": widgets.UnfoldAdminTextareaWidget({"rows": 8}),
        }
        labels = {"assist": "Model helps with answers", "voice_runs_flow": "Voice runs the flow"}
        help_texts = {
            "slug": "Names the bot in links and the API, and never changes. Made from the name if empty.",
            "public": "Anyone with the link may chat, with no sign-in.",
            "model": "Leave empty for the provider's default.",
            "system_prompt": "Who the bot is and how it should answer. A flow bot uses it only for voice.",
            "assist": "When an answer to a question is unclear, the model tries to read it.",
            "voice_runs_flow": "Voice calls follow the flow instead of the system prompt.",
            "locale": "Such as en-US or de. Decides how dates and numbers are read.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        bot, fields = self.instance, dict[str, Any](self.fields)
        self.initial.update({name: bot.metadata.get(key) for name, key in IN_METADATA.items()})
        if "slug" in fields:
            fields["slug"].required = False
        fields["wording"].widget.defaults = translated(bot.locale)
        fields["time_zone"].choices = _choices(validators.time_zones())
        # A name that no longer exists stays on offer, or saving the form would silently drop it.
        for name, kind in PICKED.items():
            fields[name].choices = _choices(references.names(kind), getattr(bot, name))
            if not fields[name].choices:
                fields[name].help_text = "None has been added yet."
        ready = references.names("provider")
        providers = _choices((row["name"] for row in references.rows("provider")), [bot.provider])
        fields["provider"].choices = [
            ("", "None"),
            *((name, name if name in ready else f"{name} (not set up)") for name, _ in providers),
        ]
        if ready and not bot.pk:
            self.initial["provider"] = ready[0]
        self.stored = dict(self.initial)
        # An edit is what differs from the page as it was opened, whatever has been saved since.
        self.initial = self._carried("opened")

    def _carried(self, name: str) -> dict[str, Any]:
        try:
            return self.stored | signing.loads(self.data.get(name, ""))
        except signing.BadSignature:
            return self.stored

    def snapshots(self) -> dict[str, str]:
        """For hidden inputs: the settings as the page was opened, and as it was last shown."""
        values = {"opened": self.initial, "shown": self.stored}
        return {name: signing.dumps(each, compress=True) for name, each in values.items()}

    def clean(self) -> None:
        super().clean()
        if not self.instance.pk:
            return
        if "wording" in self.cleaned_data:
            typed, opened = self.cleaned_data["wording"] or {}, self.initial["wording"]
            edits = {key: typed.get(key) for key in DEFAULTS if typed.get(key) != opened.get(key)}
            self.cleaned_data["wording"] = {
                k: text for k, text in (self.stored["wording"] | edits).items() if text
            }
        shown = self._carried("shown")
        for name in self.changed_data:
            theirs = self.stored.get(name)
            if theirs not in (shown.get(name), self.cleaned_data.get(name)):
                message = (
                    f"Someone else has changed this to “{_in_words(theirs)}”. Save again to apply your edit."
                )
                self.add_error(name, message)

    def clean_slug(self) -> str:
        slug = self.cleaned_data["slug"]
        if Bot.objects.active().filter(slug=slug).exists():
            raise forms.ValidationError("Another bot has this ID.")
        return slug

    def clean_locale(self) -> str:
        return validators.clean_locale(self.cleaned_data["locale"])

    def clean_allowed_origins(self) -> list[str]:
        return [validators.clean_origin(origin) for origin in self.cleaned_data["allowed_origins"]]

    def as_change(self) -> Change:
        names = self.changed_data if self.instance.pk else self.cleaned_data
        settings = {name: self.cleaned_data[name] for name in names}
        metadata = dict(self.instance.metadata)
        for name, key in IN_METADATA.items():
            if settings.get(name):
                metadata[key] = settings[name]
            elif name in settings:
                metadata.pop(key, None)
            settings.pop(name, None)
        if metadata != self.instance.metadata:
            settings["metadata"] = metadata
        return Change(settings=settings)
