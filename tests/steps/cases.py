"""What each step does, by its type. A step in the catalog with no case here fails the suite."""

from dataclasses import dataclass, field

from flows.engine.calls import HttpResponse, ModelReply, Passage, ToolRequest
from flows.engine.errors import StepError
from tests.support.flows import ask, chain, condition, draw, end, node, say, set_variables, start, tool

INPUT, OUTPUT = node("input"), node("output")
DOWN = StepError("connection_failed", "Nobody answers.")


@dataclass
class Case:
    """`turns` pairs what happens (the user's words, or a function of the session) with what the bot says."""

    name: str
    flow: dict
    turns: list
    status: str = "ended"
    variables: dict | None = None
    results: dict = field(default_factory=dict)
    others: dict = field(default_factory=dict)
    settings: dict = field(default_factory=dict)


def either(test, *exits):
    """A node whose every exit says its own name."""
    ends = {f"to_{name}": end(name or "otherwise") for name in exits}
    paths = [f"test{'.' if name else ''}{name} -> to_{name}" for name in exits]
    return draw("start -> test", *paths, start=start(), test=test, **ends)


def rescued(risky):
    paths = ("start -> risky -> done", "risky.error -> sorry")
    return draw(
        *paths, start=start(), risky=risky, done=end("{{input.text}}"), sorry=end("{{input.error.code}}")
    )


def with_tool(offered, *between):
    steps = {f"step{number}": step for number, step in enumerate(between)}
    paths = ("in -> llm -> out", " -> ".join(["llm", "offered", *steps, "back"]))
    return draw(
        *paths, **{"in": INPUT}, llm=node("llm"), offered=offered, back=node("catchUp"), out=OUTPUT, **steps
    )


def calling(name, **arguments):
    return ModelReply(tool_requests=[ToolRequest("call-1", name, arguments)])


def last_message(call):
    return call.messages[-1].text


CITY = {
    "type": "object",
    "properties": {"city": {"type": "string", "pattern": "^[A-Z]"}},
    "required": ["city"],
}
WEATHER = node("modelTool", name="weather", parameters=CITY)
MODEL = {"provider": "openai"}
TRUTH = ("true", "false")

CASES = {
    "start": [
        Case("says nothing without a text", chain(start(), end()), [("Hi", ["Bye"])]),
        Case(
            "has the model greet, and takes the reply for the next node",
            chain(start(content="Greet"), node("userInput", saveAsVariable="dish"), end("{{dish}}")),
            [("Hi", ["What would you like?"]), ("Soup", ["Soup"])],
            results={"node1": "What would you like?"},
            settings=MODEL,
        ),
        Case(
            "is tried again when its model is back",
            chain(start(content="Greet", waitForReply=False), end()),
            [("Hi", ["Sorry, something went wrong on my side. Please try again."]), ("Hi", ["Hello", "Bye"])],
            results={"node1": (StepError("timeout", "Too slow."), "Hello")},
            settings=MODEL,
        ),
    ],
    "message": [
        Case(
            "fills placeholders once",
            chain(start(), say("{{sys.message}}!"), end()),
            [("{{a}}", ["{{a}}!", "Bye"])],
        ),
        Case(
            "can wait for any reply",
            chain(start(), say("Ready?", waitForReply=True), end("{{input.text}}")),
            [("Hi", ["Ready?"]), ("Go", ["Go"])],
        ),
    ],
    "userInput": [
        Case(
            "keeps text as typed",
            chain(start(), ask("Code?", "code"), end()),
            [("Hi", ["Code?"]), (" 00420", ["Bye"])],
            variables={"code": "00420"},
        ),
        Case(
            "stores an option's value",
            chain(
                start(),
                ask("Paid?", "paid", options=["Paid", {"label": "Unpaid", "value": 0}]),
                end("{{paid}}"),
            ),
            [("Hi", ["Paid?"]), ("unpaid", ["0"])],
        ),
        Case(
            "asks again in the operator's words, then gives up",
            either(
                ask("PIN?", "pin", validationPattern=r"\d{4}", retryCount=1, retryMessage="Digits."),
                "",
                "invalid",
            ),
            [("Hi", ["PIN?"]), ("12345", ["Digits."]), ("x", ["invalid"])],
            variables={},
        ),
        Case(
            "can be skipped if optional",
            chain(start(), ask("Age?", "age", inputType="number", optional=True), end()),
            [("Hi", ["Age?"]), ("Skip", ["Bye"])],
            variables={"age": None},
        ),
        Case(
            "times out",
            either(ask("There?", "there", timeoutSeconds=60), "", "timeout"),
            [("Hi", ["There?"]), (lambda session: session.wait(60), ["timeout"])],
        ),
        Case(
            "reads dates in the bot's time zone",
            chain(start(), ask("When?", "day", inputType="date"), end("{{sys.today}} {{day}}")),
            [("Hi", ["When?"]), ("tomorrow", ["2027-02-28 2027-03-01"])],
            settings={"time_zone": "Pacific/Pago_Pago"},
        ),
        Case(
            "asks for its label where there is no model",
            chain(start(), node("userInput", label="postcode"), end("{{userResponse}}")),
            [("Hi", ["What is your postcode?"]), ("N1", ["N1"])],
        ),
    ],
    "tool": [
        Case(
            "keeps the types of its parameters",
            chain(
                start(),
                set_variables(n=3),
                tool("echo", {"a": "{{n}}", "b": ["#{{n}}"]}, saveResultAs="r"),
                end(),
            ),
            [("Hi", ["Bye"])],
            variables={"n": 3, "r": {"a": 3, "b": ["#3"]}},
            results={"node3": lambda call: call.arguments},
        ),
        Case(
            "goes on without its old result when it raises",
            chain(start(), set_variables(r=1), tool("shaky", saveResultAs="r"), end()),
            [("Hi", ["Bye"])],
            variables={},
            results={"node3": StepError("tool_error", "No.")},
        ),
    ],
    "condition": [
        Case(
            "compares numbers as numbers",
            either(condition("sys.message", "greaterThan", "100"), *TRUTH),
            [("9", ["false"])],
        ),
        Case(
            "matches with JavaScript's syntax",
            either(condition("input.text", "matches", "(?<n>b+)$"), *TRUTH),
            [("ABB", ["true"])],
        ),
        Case(
            "takes an expression",
            either(node("condition", expression="UO_Data.input.text.length > 1"), *TRUTH),
            [("Hi", ["true"])],
        ),
        Case(
            "lets a plain edge serve a missing exit",
            either(condition("nothing", "exists"), "true", ""),
            [("Hi", ["otherwise"])],
        ),
    ],
    "end": [
        Case("repeats itself", chain(start(), end("Done")), [("Hi", ["Done"]), ("Hello?", ["Done"])]),
        Case(
            "transfers within the turn",
            chain(start(), set_variables(who="Ida"), end("Wait", endType="transfer", transferToBotId="desk")),
            [("Hi", ["Wait", "Hello, Ida"])],
            others={"desk": chain(start(), end("Hello, {{who}}"))},
        ),
    ],
    "input": [
        Case(
            "holds the message and the request's input",
            chain(INPUT, node("output", text="{{input.text}} {{input.n}}")),
            [(lambda session: session.say("Hi", input={"n": 2}), ["Hi 2"])],
            status="ready",
        )
    ],
    "output": [
        Case("never says a raw result", chain(INPUT, tool("secret"), OUTPUT), [("Hi", [])], status="ready"),
        Case(
            "says what a script wrote",
            chain(INPUT, node("code", script="UO_Data.input.text += '!'"), set_variables(a=1), OUTPUT),
            [("Hi", ["Hi!"]), ("Again", ["Again!"])],
            status="ready",
        ),
    ],
    "textOutput": [
        Case(
            "is not said twice",
            chain(INPUT, node("textOutput", text="Once"), OUTPUT),
            [("Hi", ["Once"])],
            status="ready",
        )
    ],
    "llm": [
        Case(
            "is silent unless it leads to an Output",
            chain(INPUT, node("llm"), node("llm", prompt="Shorten: {{input.text}}"), OUTPUT),
            [("Hi", ["Shorten: A draft"])],
            status="ready",
            results={"node2": "A draft", "node3": last_message},
        ),
        Case(
            "parses fenced JSON",
            chain(INPUT, node("llm", outputSchema=CITY, saveResultAs="found"), end()),
            [("Hi", ["Bye"])],
            variables={"found": {"city": "Riga"}},
            results={"node2": 'Sure:\n```json\n{"city": "Riga"}\n```'},
        ),
        Case(
            "refuses JSON that does not fit",
            rescued(node("llm", outputSchema=CITY)),
            [("Hi", ["bad_model_output"])],
            results={"risky": '{"city": "riga"}'},
        ),
    ],
    "agent": [
        Case(
            "uses its bot's prompt, knowledge and tools",
            chain(INPUT, node("agent", botId="clerk", useKnowledge=True), OUTPUT),
            [("Hi", ["Be kind. / Open at nine. / 7"])],
            status="ready",
            others={
                "clerk": {
                    "system_prompt": "Be kind.",
                    "knowledge_bases": ("faq",),
                    "tools": ("count",),
                    **MODEL,
                }
            },
            results={
                "node2": (
                    [Passage("Open at nine.", "faq.md", None, 1)],
                    calling("count"),
                    7,
                    lambda call: f"{call.system[:8]} / {call.system[-13:]} / {last_message(call)}",
                )
            },
        ),
        Case(
            "briefs only the specialists that it chooses",
            draw(
                "in -> boss -> law -> out",
                "boss -> tax -> out",
                **{"in": INPUT},
                boss=node("agent", botId="clerk", delegate="choose"),
                law=node("llm"),
                tax=node("llm"),
                out=node("output", text="{{input.branches.tax.text}}"),
            ),
            [("VAT?", ["Explain VAT"]), ("Hello", [])],
            status="ready",
            others={"clerk": MODEL},
            results={
                "boss": (
                    '{"tasks": [{"specialist": "tax", "brief": "Explain VAT"}], "text": ""}',
                    '{"tasks": [], "text": "Hi"}',
                ),
                "tax": last_message,
                "law": AssertionError("Nobody chose this one."),
            },
        ),
    ],
    "modelTool": [
        Case(
            "sends bad arguments back to the model",
            with_tool(WEATHER, node("textOutput", text="Looking up {{input.arguments.city}}")),
            [("Hi", ["Looking up Riga", "Looking up Riga"])],
            status="ready",
            results={"llm": (calling("weather", city=5), calling("weather", city="Riga"), last_message)},
        ),
        Case(
            "tells the model that its tool failed",
            with_tool(node("modelTool", toolName="stock")),
            [("Hi", ["True"])],
            status="ready",
            results={
                "llm": (calling("stock"), lambda call: str("Nobody answers" in last_message(call))),
                "offered": DOWN,
            },
        ),
    ],
    "catchUp": [
        Case(
            "hands back after an approval",
            with_tool(WEATHER, node("approval"), node("code", script="UO_Data.input = {text: 'Rain'}")),
            [("Hi", []), (lambda session: session.decide("step0"), ["Rain"])],
            status="ready",
            results={"llm": (calling("weather", city="Riga"), last_message)},
        )
    ],
    "rag": [
        Case(
            "adds context with its source",
            chain(INPUT, node("rag", knowledgeBase="faq"), end("{{input.text}} {{input.context}}")),
            [("When?", ["When? [hours.pdf, page 2]\nAt nine."])],
            results={"node2": [Passage("At nine.", "hours.pdf", 2, 1)]},
        )
    ],
    "mcpTool": [
        Case(
            "gives its result as text",
            rescued(node("mcpTool", server="shop", toolName="stock", parameters={"item": "{{input.text}}"})),
            [("tea", ['{"item": "tea"}'])],
            results={"risky": lambda call: call.arguments},
        )
    ],
    "http": [
        Case(
            "keeps values inside their part of the URL",
            rescued(node("http", url="https://shop.example/{{input.text}}?q={{input.text}}")),
            [("a+b/c", ["https://shop.example/a%2Bb%2Fc?q=a%2Bb%2Fc"])],
            results={"risky": lambda call: HttpResponse(200, text=call.url)},
        ),
        Case(
            "refuses to climb the path",
            rescued(node("http", url="https://shop.example/a/{{input.text}}")),
            [("..", ["bad_url"])],
        ),
        Case(
            "takes no secret from the user's words",
            rescued(node("http", method="post", url="https://shop.example", body={"note": "{{input.text}}"})),
            [("{{secret.KEY}}", ["str"])],
            results={"risky": lambda call: HttpResponse(200, text=type(call.body["note"]).__name__)},
        ),
        Case(
            "retries",
            rescued(node("http", url="https://shop.example", retryCount=2)),
            [("Hi", ["Up"])],
            results={"risky": (DOWN, DOWN, HttpResponse(200, text="Up"))},
        ),
    ],
    "code": [
        Case(
            "writes variables",
            chain(
                INPUT, node("code", script="UO_Data.session_storage.employee_id = UO_Data.input.text;"), end()
            ),
            [("0042", ["Bye"])],
            variables={"employee_id": "0042"},
        ),
        Case(
            "changes nothing if it takes a reserved name",
            rescued(node("code", script="UO_Data.session_storage.a = 1; UO_Data.session_storage.sys = 1")),
            [("Hi", ["script_error"])],
            variables={},
        ),
    ],
    "once": [
        Case(
            "counts finished runs",
            either(node("once"), "first_run", "already_ran"),
            [("Hi", ["first_run"]), (lambda session: session.say("Hi", restart=True), ["already_ran"])],
        )
    ],
    "sleep": [
        Case(
            "finishes in the turn if short",
            chain(start(), node("sleep", seconds=5), end()),
            [("Hi", ["Bye"])],
        ),
        Case(
            "is stored if long",
            chain(start(), node("sleep", until="{{sys.today}}T12:00"), end()),
            [("Hi", []), (lambda session: session.wait(3 * 3600), ["Bye"])],
        ),
    ],
    "triggerFlow": [
        Case(
            "asks, shares variables and returns",
            chain(start(), node("triggerFlow", botId="address"), end("{{input.text}} ({{city}})")),
            [("Hi", ["City?"]), ("Riga", ["In Riga (Riga)"])],
            others={"address": chain(start(), ask("City?", "city"), node("output", text="In {{city}}"))},
        ),
        Case(
            "takes its error route when the sub-flow raises after a wait",
            rescued(node("triggerFlow", botId="address")),
            [("Hi", ["City?"]), ("Riga", ["script_error"])],
            variables={"city": "Riga"},
            others={"address": chain(start(), ask("City?", "city"), node("code", script="throw 1"), OUTPUT)},
        ),
    ],
    "setVariable": [
        Case(
            "works out every value first",
            chain(start(), set_variables(a=1, b=[False]), set_variables(a="{{b}}", b="{{a}}"), end()),
            [("Hi", ["Bye"])],
            variables={"a": [False], "b": 1},
        )
    ],
    "switch": [
        Case(
            "takes its case",
            either(node("switch", variable="input.text", cases=["red", 7]), "red", "7", ""),
            [("7.0", ["7"])],
        ),
        Case(
            "or the plain edge",
            either(node("switch", variable="input.text", cases=["red"]), "red", ""),
            [("pink", ["otherwise"])],
        ),
    ],
    "approval": [
        Case(
            "is not decided by a chat message",
            either(node("approval"), "approved", "rejected"),
            [
                ("Hi", []),
                ("approved", ["I'm still working on your request, and will get back to you here."]),
                (lambda session: session.decide("test", approved=False), ["rejected"]),
            ],
        ),
        Case(
            "times out",
            either(node("approval", timeoutSeconds=9), "approved", "timeout"),
            [("Hi", []), (lambda session: session.wait(9), ["timeout"])],
        ),
    ],
    "handoff": [
        Case(
            "keeps the bot silent",
            either(node("handoff"), ""),
            [("Hi", []), ("Hello?", [])],
            status="handoff",
        ),
        Case(
            "times out if nobody comes",
            either(node("handoff", timeoutSeconds=9), "", "timeout"),
            [("Hi", []), (lambda session: session.wait(9), ["timeout"])],
        ),
    ],
}
