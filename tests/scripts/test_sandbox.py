import asyncio
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from bots.scripts import sandbox
from flows.engine.errors import StepError
from flows.engine.scripts import Envelope, Snippet

NOON = 1_803_902_400  # 2027-03-01T12:00:00Z


async def run(script, input=None, variables=None, logs=None, seed=1):
    envelope = Envelope(input or {}, variables or {}, {"message": "hi"})
    return await sandbox.run(script, envelope, now=NOON, seed=seed, logs=[] if logs is None else logs)


async def value_of(expression, **options):
    return (await run(f"UO_Data.input.result = {expression}", **options)).input["result"]


async def failure(script, **options):
    with pytest.raises(StepError) as raised:
        await run(script, **options)
    return raised.value


@pytest.fixture
def little_time(settings):
    settings.LIMITS = replace(settings.LIMITS, script_seconds=0.1)


async def test_only_changed_variables_are_reported():
    script = """
        const s = UO_Data.session_storage;
        s.cart.push(UO_Data.input.text); s.same = s.same; s.read.length; s.count = 1;
        delete s.old; s.unset = undefined; delete s.never; delete UO_Data.input.gone;
    """
    variables = {"cart": ["tea"], "same": {"é": 1.0}, "read": [1], "old": 1, "unset": 2, "other": 3}
    result = await run(script, {"text": "jam", "gone": 1}, variables)
    assert result == ({"text": "jam"}, {"cart": ["tea", "jam"], "count": 1}, ["old", "unset"], False)
    assert variables["cart"] == ["tea"]


async def test_a_variable_that_the_script_does_not_name_is_not_even_encoded():
    result = await run("UO_Data.session_storage.n += 1", variables={"n": 1, "huge": object()})
    assert result.written == {"n": 2}


async def test_fields_can_be_listed_and_reached_by_computed_names():
    variables = {"zebra": 1, "first name": "Ann", "größe": 2, "constructor": 3}
    script = "[UO_Data.session_storage['first ' + 'name'], Object.keys(UO_Data.session_storage)]"
    assert await value_of(script, variables=variables) == ["Ann", list(variables)]
    assert await value_of("{...UO_Data.session_storage}", variables=variables) == variables
    assert await value_of("'zeb' + 'ra' in UO_Data.session_storage", variables=variables) is True


async def test_a_whole_part_can_be_replaced():
    script = "UO_Data.input = {b: UO_Data.input.a}; UO_Data.session_storage = {kept: 1}"
    assert await run(script, {"a": 1}, {"kept": 1, "lost": 2}) == ({"b": 1}, {}, ["lost"], True)


@pytest.mark.parametrize(
    "value",
    [
        *(2**53 + 1, -(2**70), 1.0, -0.0, 1e308, 1e20, 0.1, 1.2345678901234567e-5),
        *("9007199254740993", "a\0b😀", [1, 1.0], {"b": 1, "2": 2.0, "1": [2**64]}),
    ],
    ids=repr,
)
async def test_a_value_that_is_only_passed_along_is_unchanged(value):
    result = await run("UO_Data.session_storage.copy = UO_Data.input.body.id;", {"body": {"id": value}})
    assert json.dumps(result.written["copy"]) == json.dumps(value)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text("ab012", max_size=2), inner),
    max_leaves=12,
)


@examples(max_examples=200, derandomize=True, deadline=None, database=None)
@given(JSON)
def test_any_json_survives_a_copy(value):
    result = asyncio.run(run("UO_Data.session_storage.b = UO_Data.input.a", {"a": value}))
    assert json.dumps([result.input["a"], result.written["b"]]) == json.dumps([value, value])


async def test_a_count_stays_whole_beside_a_price_of_the_same_size():
    script = "const {items} = UO_Data.input; items[0].seen = true; UO_Data.input.count = items.length;"
    result = await run(script, {"items": [{"price": 1.0}]})
    assert json.dumps(result.input) == '{"items": [{"price": 1.0, "seen": true}], "count": 1}'


@pytest.mark.parametrize("first", [1, 2**70])
async def test_a_large_variable_is_written_only_if_it_changed(first):
    variables = {"rows": [{"id": first + n, "price": 1.0} for n in range(3000)]}
    assert (await run("UO_Data.session_storage.rows.length", variables=variables)).written == {}
    result = await run("UO_Data.session_storage.rows.pop()", variables=variables)
    assert json.dumps(result.written["rows"]) == json.dumps(variables["rows"][:-1])


async def test_big_integers_are_bigints():
    assert await value_of("UO_Data.input.id + 1n", input={"id": 2**53 + 1}) == 2**53 + 2


async def test_half_an_emoji_becomes_a_replacement_character():
    assert await value_of("'😀'.slice(0, 1)") == "\ufffd"


async def test_a_script_may_return_early():
    assert (await run("UO_Data.input.n = 2; return; UO_Data.input.late = 1")).input == {"n": 2}


async def test_there_is_no_host_and_no_memory_of_earlier_scripts():
    await run("globalThis.leaked = 1")
    names = ["leaked", "require", "process", "fetch", "std", "os", "hostRead"]
    assert await value_of(f"{names}.map((name) => typeof globalThis[name])") == ["undefined"] * 7


async def test_the_clock_and_chance_can_be_replayed():
    assert await value_of("new Date()") == "2027-03-01T12:00:00.000Z"
    assert await value_of("[new Date(0).getHours(), new Date() instanceof Date]") == [0, True]
    first, again, other = [await value_of("[Math.random(), Math.random()]", seed=n) for n in (7, 7, 2**63)]
    assert first == again != other and first[0] != first[1] and all(0 <= n < 1 for n in first)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("\nUO_Data = {}", "UO_Data cannot be assigned"),
        ("globalThis.UO_Data = {}", "UO_Data cannot be assigned"),
        ("UO_Data.sys.message = 1", "read-only"),
        ("UO_Data.result = 1", "UO_Data.result would be lost"),
        ("UO_Data.input = 'text'", "must stay an object"),
        ("UO_Data.session_storage.secret = 1", 'may be called "secret"'),
        ("UO_Data.input.a = {total: 0 / 0}", 'UO_Data.input.a holds NaN at "total"'),
        ("UO_Data.input.a = new Set()", "type Set"),
        ("UO_Data.input.a = () => 1", "type Function"),
        ("const a = {}; a.a = a; UO_Data.input.a = a", "circular"),
        ("\n\nUO_Data.input.no.such", "(line 3)"),
        ("Promise.reject(new Error('unseen'))", "Promise is not defined"),
        ("throw {why: 'closed'}", '{"why":"closed"}'),
        ("throw new Error('\\ud800')", "Error"),
        ("(function again() { again() })()", "call stack"),
        ("JSON.stringify = Object.keys = Set = null; UO_Data.input = {}", "TypeError"),
        ("const all = []; for (;;) all.push(new Uint8Array(1e7))", "LITEBOT_MAX_SCRIPT_BYTES"),
    ],
)
async def test_a_failure_names_its_cause(script, message):
    error = await failure(script)
    assert error.code == "script_error" and message in error.message
    assert await value_of("UO_Data.sys.message") == "hi"


@pytest.mark.parametrize(
    ("statement", "ending"),
    [
        ("const b = 1; b = 2", "is read-only"),
        ("UO_Data.sys.message = 1", "(line 2)"),
        ("UO_Data.input.a = NaN", "is not JSON"),
        ("throw 'Closed'", "Closed"),
    ],
)
async def test_a_line_number_is_that_of_the_statement_or_absent(statement, ending):
    assert (await failure(f"let a;\n{statement};\na = 1;\na = 2;")).message.endswith(ending)


@pytest.mark.parametrize(
    ("script", "setting"),
    [
        ("UO_Data.session_storage.a = 'x'.repeat(2e6)", "LITEBOT_MAX_VARIABLE_BYTES"),
        ("UO_Data.input.a = 'x'.repeat(6e6)", "LITEBOT_MAX_RESPONSE_BYTES"),
        ("let a = []; for (let i = 0; i < 70; i++) a = [a]; UO_Data.input.a = a", "LITEBOT_MAX_JSON_DEPTH"),
    ],
)
async def test_a_result_past_a_limit_is_refused(script, setting):
    error = await failure(script)
    assert error.code == "too_large" and setting in error.message


async def test_a_runaway_script_is_stopped_and_its_log_is_kept(little_time):
    logs = []
    error = await failure("console.log('n', {a: 1n}); for (;;) try { for (;;); } catch {}", logs=logs)
    assert "LITEBOT_MAX_SCRIPT_SECONDS" in error.message and logs == ['n {"a":1}']
    assert await value_of("1") == 1


async def test_the_log_is_bounded():
    logs = []
    await run("for (let i = 0; i < 500; i++) console.log('x'.repeat(5000))", logs=logs)
    assert len(logs) == 101 and len(logs[0]) == 2001 and "first 100 lines" in logs[-1]


async def test_a_script_does_not_wait_for_runaways():
    runaways = [asyncio.create_task(failure("for (;;);")) for _ in range(3)]
    await asyncio.sleep(0)
    assert await value_of("1") == 1
    assert not any(task.done() for task in runaways)
    await asyncio.gather(*runaways)


async def test_a_cancelled_script_leaves_no_answer_for_the_next():
    slow = asyncio.create_task(value_of("(() => { for (let i = 0; i < 1e6; i++); return 'stale' })()"))
    await asyncio.sleep(0.005)
    slow.cancel()
    assert await asyncio.gather(*(value_of(str(n)) for n in range(50))) == list(range(50))


async def test_scripts_run_from_other_event_loops():
    results = await asyncio.gather(*(asyncio.to_thread(asyncio.run, value_of(str(n))) for n in range(4)))
    assert results == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("expression", "truth"),
    [("UO_Data.input.n >= 3;", True), ("UO_Data.input.none // why", False), ("UO_Data.input.n = 0", False)],
)
async def test_an_expression_is_true_or_false_and_changes_nothing(expression, truth):
    envelope = Envelope({"n": 3}, {}, {})
    assert await sandbox.evaluate(expression, envelope, now=NOON, seed=1, logs=[]) is truth
    assert envelope.input == {"n": 3}


@pytest.mark.parametrize(
    ("pattern", "text", "whole", "found"),
    [
        (r"(?<year>\d{4})(?= please)", "in 2027 please", False, True),
        (r"\d{4}", "12345", True, False),
        (r"\d{4}", "1234\n", True, False),
        ("a|ab", "ab", True, True),
        (r"\p{L}+", "Zoë", True, True),
        (r"\d\-\d", "1-2", True, True),
        ("yes", "YES", True, False),
    ],
)
async def test_patterns_are_javascripts(pattern, text, whole, found):
    assert await sandbox.matches(pattern, text, whole=whole, ignore_case=False) is found


async def test_a_pattern_has_a_scripts_time_limit(little_time):
    with pytest.raises(StepError, match="LITEBOT_MAX_SCRIPT_SECONDS"):
        await sandbox.matches("(a+)+$", "a" * 60 + "!", whole=False, ignore_case=False)
    assert await sandbox.matches("A", "a", whole=True, ignore_case=True)


def test_checking_finds_syntax_errors_by_line_and_runs_nothing():
    problems = sandbox.check(
        [
            Snippet("script", "for (;;);"),
            Snippet("script", "}); for (;;); (function () {"),
            Snippet("expression", "1 > 0"),
            Snippet("script", "let a;\nlet = = 2;"),
            Snippet("script", "if (a) {\n  b();\n"),
            Snippet("script", "const UO_Data = {}"),
            Snippet("expression", "a ==="),
            Snippet("pattern", "a)(b"),
            Snippet("script", "'\0'"),
            Snippet("script", "'\ud800'"),
            Snippet("script", "[" * 100_000),
        ]
    )
    assert problems[:3] == [None] * 3 and all(problems[3:])
    assert problems[3].endswith("(line 2)") and problems[4].endswith("has no partner (line 2)")


@pytest.mark.parametrize(
    ("script", "is_refused"),
    [
        ("(async () => { await fetch('/') })()", True),
        ("async function main() {}\nmain()", True),
        ("[1].forEach(async (n) => n)", True),
        ("const api = { async load() {} }", True),
        ("const async = { async: 'async function' }; async.async.match(/async/) // async () => {}", False),
    ],
)
def test_an_async_function_is_refused_since_its_failure_would_go_unseen(script, is_refused):
    [problem] = sandbox.check([Snippet("script", script)])
    assert "remove `async`" in problem if is_refused else problem is None
