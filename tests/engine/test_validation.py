import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bots.scripts import sandbox
from flows.steps import catalog, validate
from tests.support.flows import ask, chain, condition, draw, end, node, say, set_variables, start, tool

ALWAYS = condition("sys.now", "exists")
NODES = {"start": start(), "a": say("A"), "b": say("B"), "c": say("C"), "test": ALWAYS, "end": end()}


def drawn(*paths, **nodes):
    used = {stop.strip().partition(".")[0] for path in paths for stop in path.split("->")}
    return draw(*paths, **{name: step for name, step in (NODES | nodes).items() if name in used})


def messages(issues, code):
    return [issue.message for issue in issues if issue.code == code]


@pytest.mark.parametrize(
    ("code", "flow", "words"),
    [
        ("no_start", chain(say("A"), end()), "no Start"),
        ("many_starts", chain(start(), node("input"), end()), "already begins"),
        ("no_end", chain(start(), say("A")), "no End"),
        ("unknown_type", chain(start(), node("mesage"), end()), 'Did you mean "message"?'),
        ("dangling_edge", draw("start -> gone", start=start()), '"gone"'),
        ("bad_config", chain(start(), node("tool", label="Book"), end()), 'Node "Book": fill in "toolName"'),
        ("bad_config", chain(start(), node("code", script="let a;\nlet = = ;"), end()), "2"),
        ("bad_config", chain(start(), ask("?", "sys"), end()), 'may be called "sys"'),
        ("bad_config", chain(start(), node("http", url="https://{{host}}/a"), end()), "scheme and host"),
        ("bad_config", chain(start(), tool("a", onError="nod3"), end()), 'Did you mean "node3"?'),
        ("bad_config", chain(start(), node("modelTool", name="a"), end()), "only an LLM or Agent"),
        ("bad_config", chain(start(), tool("a", '{"id": 1}'), end()), "object of names and values"),
        ("bad_config", chain(start(), node("llm", outputSchema={"type": "text"}), end()), "no JSON Schema"),
        ("too_complex", chain(start(), node("llm", outputSchema={"allOf": [{}] * 9000}), end()), "schemas"),
        ("missing_branch", drawn("start -> test.true -> end"), '"false"'),
        ("unknown_handle", drawn("start -> a -> end", "a.eror -> end"), 'Did you mean "error"?'),
        ("cycle", drawn("start -> a -> b -> a", "b -> end"), 'Cycle detected: "a" → "b" → "a"'),
        (
            "loop_over_fork",
            drawn("start -> a -> test.true -> a", "test.false -> end", "a -> end"),
            "come back",
        ),
        (
            "joins_in_one_loop",
            drawn("start -> a -> b -> test.true -> a", "test.false -> end", "start -> c -> b"),
            '"a" and "b"',
        ),
    ],
)
def test_an_error_says_where_and_what(code, flow, words):
    (message,) = messages(validate(flow, sandbox).errors, code)
    assert words in message


def test_an_unset_variable_is_reported_with_its_path():
    flow = drawn(
        "start -> test.true -> name -> end",
        "test.false -> a -> end",
        name=ask("?", "name"),
        end=end("{{name}}"),
    )
    (message,) = messages(validate(flow, sandbox).warnings, "unset_variable")
    assert '"start" → "test" → "a" → "end"' in message


def test_a_renamed_variable_is_named():
    (warning,) = validate(chain(start(), ask("?", "surname"), end("{{sirname}}")), sandbox).warnings
    assert 'Did you mean "surname"?' in warning.message


def test_parallel_branches_bring_their_variables_to_their_join():
    nodes = {"a": set_variables(a=1), "b": set_variables(b=1), "end": end("{{a}}{{b}}")}
    assert validate(drawn("start -> a -> end", "start -> b -> end", **nodes), sandbox).warnings == []


def test_an_error_route_has_no_result():
    nodes = {"a": tool("a", saveResultAs="r"), "b": say("{{r}}")}
    warnings = validate(drawn("start -> a -> end", "a.error -> b -> end", **nodes), sandbox).warnings
    assert {(warning.code, warning.node_id) for warning in warnings} == {
        ("unset_variable", "b"),
        ("dead_end", "b"),
    }


def test_a_wide_fork_in_a_loop_is_checked_as_a_whole():
    arms = {f"arm{n}": say("A") for n in range(2000)}
    paths = ["start -> a", *(f"a -> {arm} -> test" for arm in arms), "test.true -> a", "test.false -> end"]
    assert validate(drawn(*paths, **arms), sandbox).valid


def test_a_flow_too_tangled_to_check_is_refused():
    # The branches first meet at many different steps, so each pair has to be followed.
    nodes = {f"{kind}{n}": say("A") for n in range(401) for kind in ("arm", "step")}
    paths = [f"a -> arm{n} -> step{n} -> step{n + 1}" for n in range(400)]
    flow = drawn("start -> a", *paths, "step400 -> test.true -> a", "test.false -> end", **nodes)
    assert [error.code for error in validate(flow, sandbox).errors] == ["too_complex"]


def test_a_report_stays_small_however_much_is_wrong():
    reads = say("".join(f"{{{{v{n}}}}}" for n in range(5000)), label="x" * 10_000)
    report = validate(chain(start(), reads, *[tool("a", onError="node0")] * 1500, end()), sandbox)
    assert (len(report.errors), len(report.warnings)) == (1000, 1000)
    assert max(len(issue.message) for issue in report.warnings) < 400
    assert sum("Did you mean" in issue.message for issue in report.errors) == 25


words = st.sampled_from(
    ["a", "b", "error", "true", "{{a.0}}", "https://x.example/{{a}}", "choice", "date", "("]
)
leaves = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5) | words
keys = st.sampled_from(["label", "value", "variable", "operator", "source", "type"])
anything = st.recursive(
    leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=3), max_leaves=6
)


def nodes_of(entry):
    data = st.dictionaries(st.sampled_from(list(entry["schema"]["properties"])), anything, max_size=5)
    return st.fixed_dictionaries({"id": words, "type": st.just(entry["type"]), "data": data})


edges = st.fixed_dictionaries({"source": words, "target": words, "sourceHandle": anything})
flows = st.fixed_dictionaries(
    {
        "nodes": st.lists(st.one_of(*map(nodes_of, catalog.entries())), max_size=5),
        "edges": st.lists(edges, max_size=6),
    }
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(flows | anything)
def test_any_json_gets_a_verdict(flow):
    report = validate(flow, sandbox)
    assert all(issue.code and issue.message for issue in [*report.errors, *report.warnings])
