"""The kinds of provider, and the variables that set each one up."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Kind:
    label: str
    # The module under `protocols` that speaks to it.
    protocol: str
    key_variable: str = ""
    url_variable: str = ""
    url: str = ""
    default_model: str = ""
    # Whether it may refuse a conversation in which the user does not speak first, or someone speaks twice.
    alternates: bool = True

    @property
    def variable(self) -> str:
        """The variable that makes it ready to use."""
        return self.key_variable or self.url_variable


KINDS = {
    "openai": Kind(
        label="OpenAI",
        protocol="openai",
        key_variable="OPENAI_API_KEY",
        url_variable="OPENAI_BASE_URL",
        url="https://api.openai.com/v1",
        default_model="gpt-5.4-mini",
        alternates=False,
    ),
    "anthropic": Kind(
        label="Anthropic",
        protocol="anthropic",
        key_variable="ANTHROPIC_API_KEY",
        url_variable="ANTHROPIC_BASE_URL",
        url="https://api.anthropic.com",
        default_model="claude-haiku-5-5",
    ),
    "gemini": Kind(
        label="Gemini",
        protocol="gemini",
        key_variable="GEMINI_API_KEY",
        url_variable="GOOGLE_GEMINI_BASE_URL",
        url="https://generativelanguage.googleapis.com",
        default_model="gemini-3.8-flash",
    ),
    "ollama": Kind(label="Ollama", protocol="openai", url_variable="OLLAMA_BASE_URL"),
    "compatible": Kind(label="OpenAI-compatible", protocol="openai"),
}
# The providers that the environment can set up, each under the name of its kind.
BUILT_IN = {name: kind for name, kind in KINDS.items() if kind.variable}
