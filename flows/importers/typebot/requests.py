"""HTTP requests. Their credentials become secrets that the operator fills in."""

import re
from urllib.parse import parse_qsl, quote

import msgspec

from flows.engine.outcomes import ERROR
from flows.engine.values import Json, nests_deeper
from flows.importers.typebot import credentials, javascript
from flows.importers.typebot.drawing import Exit, Pen
from flows.importers.typebot.javascript import Script, stored
from flows.importers.typebot.source import Part
from flows.importers.typebot.variables import PLACEHOLDER

TYPES = ("Webhook", "HTTP request", "Zapier", "Make.com", "Pabbly")
_URL = re.compile(r"(https?://)(?:([^/?#]*)@)?([^/?#\s{}@]+)(/[^?#]*)?(?:\?([^#]*))?(?:#.*)?", re.I | re.S)
# Whoever knows one of these addresses may post to it, so the address is the credential.
_HOOK = re.compile(r"hook|telegram|pabbly|/macros/", re.IGNORECASE)
_STRING_OR_PLACEHOLDER = re.compile(r'"(?:[^"\\]|\\.)*+"?|(\{\{[^{}]+\}\})', re.DOTALL)
# A name and its value in a form, in XML, or in JSON that does not parse.
_FIELD_IN_TEXT = re.compile(r"""(?<![\w/-])(?P<key>[\w-]{1,60})(?:="?|>|": ?")(?P<value>[^\s"&<>{}]+)""")
_SIMPLE_PATH = re.compile(r"data(?:\.(?!length\b)[\w-]+|\[\d+\])*")
# In a path: a quoted text, or a placeholder in the place of a key.
_PASTED = re.compile(r"""'[^']*'|"[^"]*"|\??(?<!\.)\.(?P<key>\{\{[^{}]+\}\})""")
# Typebot reads an answer whatever its status, and flows branch on `statusCode`.
_USUAL_FAILURES = [400, 401, 402, 403, 404, 405, 409, 410, 422, 429, 500, 502, 503, 504]
_DEEPEST_BODY = 40


def request(pen: Pen) -> None:
    source = pen.export.request_of(pen.block)
    address = _URL.fullmatch(_with_fixed_host(pen, source.text("url").strip()))
    if not address:
        reason = "its scheme and host are not written out" if source.text("url") else "it has no URL"
        pen.stand_in(f"{reason}. Add an HTTP step.")
        return
    parts = _Request(pen, source, host=address[3])
    method = source.text("method").upper() or "POST"
    mapping = {
        name: row.text("bodyPath").strip()
        for row in pen.options.parts("responseVariableMapping")
        if (name := pen.variable(source=row)) and row.text("bodyPath").strip()
    }
    node = pen.add(
        "http",
        method=method,
        url=parts.url(address),
        headers=parts.headers(login=address[2]) or None,
        body=None if method in ("GET", "HEAD") else parts.body(),
        acceptStatus=_USUAL_FAILURES if mapping else None,
        timeoutSeconds=pen.options.number("timeout") or None,
        # As in Typebot, a request that fails does not stop the conversation.
        onError=None if mapping else "continue",
    )
    if mapping:
        _keep_from_answer(pen, mapping)
        pen.open.append(Exit(node, ERROR))
    for name in dict.fromkeys(re.findall(r"\{\{secret\.(\w+)\}\}", str(node.data))):
        pen.approximated(f"a credential was not copied. Add the secret {name}, for the host {parts.host}.")
    if pen.options.flag("isExecutedOnClient"):
        pen.approximated("the server makes the request, not the visitor's browser.")
    if pen.options.text("proxyCredentialsId"):
        pen.approximated("the request does not go through its proxy.")


def _with_fixed_host(pen: Pen, url: str) -> str:
    """A flow's hosts are written out, so a variable that only ever holds one is replaced by it."""

    def constant(match: re.Match[str]) -> str:
        key = pen.variables.find(match[1]) or ""
        return match[0] if key in pen.variables.secrets else pen.variables.constants.get(key, match[0])

    origin = re.match(r"(?:https?://)?[^/?]*", url)
    length = origin.end() if origin else 0
    return PLACEHOLDER.sub(constant, url[:length]) + url[length:]


class _Request:
    def __init__(self, pen: Pen, source: Part, host: str) -> None:
        self.pen = pen
        self.source = source
        self.host = host.rsplit(":", 1)[0]

    def url(self, address: re.Match[str]) -> str:
        scheme, _, host, path, query = (part or "" for part in address.groups())
        segments = path.split("/")
        if self.pen.block.type not in ("Webhook", "HTTP request") or _HOOK.search(host + path):
            keys = [n for n, segment in enumerate(segments) if credentials.looks_random(segment)]
            if not keys and host.startswith("hook"):
                keys = [n for n, segment in enumerate(segments) if segment and "{{" not in segment][-1:]
        else:
            keys = []
        path = "/".join(
            self._secret("hook", s) if n in keys else self._text(s) for n, s in enumerate(segments)
        )

        pairs = [pair.partition("=") for pair in query.split("&") if pair]
        fields = [self._text(key) + equals + self._field(key, value) for key, equals, value in pairs]
        for key, value in self._rows("queryParams"):
            fields.append(f"{_quoted(self._text(key))}={_quoted(self._field(key, value))}")
        return f"{scheme}{host}{path}{'?' if fields else ''}{'&'.join(fields)}"

    def headers(self, login: str | None) -> dict[str, str]:
        headers = {key: self._field(key, value) for key, value in self._rows("headers")}
        if login:
            headers["Authorization"] = f"Basic {self._secret('login', login)}"
        if any(value.startswith("Basic {{secret.") for value in headers.values()):
            self.pen.approximated("the secret after `Basic` must hold user:password in Base64.")
        return headers

    def body(self) -> Json:
        text, variables = self.source.text("body").strip(), self.pen.variables
        # A body stays in the export after its switch is turned off. Old versions have no switch.
        is_custom = self.pen.options.source.get("isCustomBody", bool(text))
        if text == "{{state}}" or not is_custom:
            self.pen.approximated("the body holds every variable, without answers that were kept in none.")
            sent = [key for key in variables.titles if key not in variables.secrets]
            return {variables.titles[key]: f"{{{{{variables.names[key]}}}}}" for key in sent}
        if self._is_form() and not text.startswith("{"):
            return self._filled("", dict(parse_qsl(text, keep_blank_values=True)))
        # Quoted, a placeholder that stood bare is valid JSON, and still keeps its value's type.
        quoted = _STRING_OR_PLACEHOLDER.sub(lambda match: f'"{match[1]}"' if match[1] else match[0], text)
        try:
            value = msgspec.json.decode(quoted)
            if not nests_deeper(value, _DEEPEST_BODY):
                return self._filled("", value)
        except (msgspec.DecodeError, RecursionError):
            pass
        if text:
            self.pen.approximated(
                "its body is not JSON, and is sent as text, with values filled in unescaped."
            )
        return self._text_with_fields(text) or None

    def _is_form(self) -> bool:
        return any("x-www-form-urlencoded" in value for _, value in self._rows("headers"))

    def _text_with_fields(self, text: str) -> str:
        pieces, done = [], 0
        for field in _FIELD_IN_TEXT.finditer(text):
            if credentials.names_credential(field["key"]):
                pieces += [
                    self._text(text[done : field.start("value")]),
                    self._field(field["key"], field["value"]),
                ]
                done = field.end()
        return "".join([*pieces, self._text(text[done:])])

    def _filled(self, key: str, value: Json) -> Json:
        if isinstance(value, dict):
            return {name: self._filled(name, inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [self._filled(key, inner) for inner in value]
        if not isinstance(value, str):
            return value
        # In a body, a plain `key` is more often half of a pair than a credential.
        is_pair = key.lower() == "key" and not credentials.looks_random(value)
        return self._text(value) if is_pair else self._field(key, value)

    def _rows(self, name: str) -> list[tuple[str, str]]:
        rows = [(row.text("key").strip(), row.text("value")) for row in self.source.parts(name)]
        return [(key, value) for key, value in rows if key and value]

    def _field(self, key: str, value: str) -> str:
        scheme, rest = credentials.split_scheme(value)
        written = PLACEHOLDER.sub("", rest).strip(" :")
        is_evident = credentials.without_evident(value) != value and " " not in rest
        if written and (credentials.names_credential(key) or is_evident):
            return scheme + self._secret(key, rest)
        return self._text(value)

    def _text(self, text: str) -> str:
        return self.pen.template(text, secrets=True)

    def _secret(self, purpose: str, value: str) -> str:
        drawing = self.pen.drawing
        if (self.host, value) not in drawing.secret_for:
            site = self.host.split(".")[-2:][0]
            drawing.secret_for[self.host, value] = drawing.secrets.claim(
                credentials.secret_name(f"{site} {purpose}")
            )
        return f"{{{{secret.{drawing.secret_for[self.host, value]}}}}}"


def _quoted(template: str) -> str:
    pieces = enumerate(PLACEHOLDER.split(template))
    return "".join(f"{{{{{piece}}}}}" if number % 2 else quote(piece, safe="") for number, piece in pieces)


def _keep_from_answer(pen: Pen, mapping: dict[str, str]) -> None:
    label = "Keep from the answer"
    if all(path == "statusCode" or _SIMPLE_PATH.fullmatch(path) for path in mapping.values()):
        paths = {
            name: "status"
            if path == "statusCode"
            else "body" + re.sub(r"\[(\d+)\]", r".\1", path[len("data") :])
            for name, path in mapping.items()
        }
        pen.add(
            "setVariable", label=label, values={name: f"{{{{input.{path}}}}}" for name, path in paths.items()}
        )
        return
    script = Script(pen.variables)
    script.lines.append("const { body: data, status: statusCode } = UO_Data.input;")
    for name, path in mapping.items():
        value = script.code(_PASTED.sub(lambda match: _as_value(pen, match), path))
        script.lines.append(
            f"try {{ {stored(name)} = {value}; }} catch (error) {{ console.log(String(error)); }}"
        )
    pen.add("code", label=label, script=str(script))


def _as_value(pen: Pen, pasted: re.Match[str]) -> str:
    """Typebot pastes values into a path's code. Here they stay values, so that no answer can be run."""
    if pasted["key"]:
        return f"?.[{javascript.text(pasted['key'], pen.variables)}]"
    quoted = pasted[0][1:-1]
    return f"({javascript.text(quoted, pen.variables)})" if PLACEHOLDER.search(quoted) else pasted[0]
