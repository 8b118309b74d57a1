"""Telling credentials from other text, so that none is copied into a flow."""

import re

_WORDS = {
    *("apikey", "apitoken", "accesstoken", "appid", "auth", "authorization", "authentication", "bearer"),
    *("cookie", "credential", "credentials", "hapikey", "jwt", "key", "pass", "passwd", "password", "pwd"),
    *("secret", "sig", "signature", "token"),
}
_SCHEME = re.compile(r"(?:Bearer|Basic|Token|Bot|Key|ApiKey) +", re.IGNORECASE)
# What gives itself away wherever it stands: well-known prefixes, and a literal assigned to a telling name.
_EVIDENT = re.compile(
    r"(?<![\w-])(?:(?:sk|rk|gsk|ghp|gho|github_pat|glpat|xox[abp]|shpat|hf)[-_](?=[\w-]{0,60}\d)[\w-]{16,}"
    r"|AKIA[A-Z0-9]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]+)"
    r"|(?<=Bearer )(?=[\w.~+/=-]{0,60}\d)[\w.~+/=-]{12,}"
    r"|(?P<name>(?i:api_?key|token|secret|password)[\"']? {0,3}[:=] {0,3}[\"'])[^\s\"'{}]{8,}(?=[\"'])",
    re.ASCII,
)
REMOVED = "REMOVED"


def names_credential(name: str) -> bool:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)
    return any(word.lower() in _WORDS for word in words) and "idempotency" not in name.lower()


def looks_random(text: str) -> bool:
    return len(text) >= 16 and not re.search(r"\s|://|\{\{", text) and any(map(str.isdigit, text))


def split_scheme(value: str) -> tuple[str, str]:
    """`Bearer x` as `Bearer ` and `x`."""
    length = match.end() if (match := _SCHEME.match(value)) else 0
    return value[:length], value[length:]


def without_evident(text: str) -> str:
    return _EVIDENT.sub(lambda match: (match["name"] or "") + REMOVED, text)


def secret_name(text: str) -> str:
    return re.sub(r"[^A-Z0-9]+", "_", text.upper()).strip("_")[:56] or "SECRET"
