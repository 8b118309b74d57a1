from urllib.parse import parse_qs, urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flows.engine.errors import StepError
from flows.engine.placeholders import Parameters, SecretText, Template, UrlTemplate

seeded = settings(max_examples=200, derandomize=True, deadline=None)
texts = st.text() | st.text('{}. ab"\\&=?#/%secret')


@seeded
@given(texts)
def test_a_value_is_never_expanded_again(value):
    assert Template("<{{a}}>").text(lambda path: value) == f"<{value}>"
    assert Parameters({"note": ["Re: {{a}}"]}).outbound(lambda path: value) == {"note": [f"Re: {value}"]}


@seeded
@given(texts)
def test_a_value_stays_inside_its_query_parameter(value):
    url = urlsplit(UrlTemplate("https://shop.example/find?q={{a}}&page=1").url(lambda path: value))
    assert (url.netloc, url.path, url.fragment) == ("shop.example", "/find", "")
    assert parse_qs(url.query, keep_blank_values=True) == {"q": [value], "page": ["1"]}


@seeded
@given(texts)
def test_any_text_is_a_template(source):
    template = Template(source)
    assert template.paths or template.text(lambda path: "?") == source


def test_a_json_sample_is_no_placeholder():
    assert not Template('Answer like {"a": {"b": 1}} or {{"c": 2}}').paths


def test_only_an_outside_call_has_gaps_for_secrets():
    template = Template("Key {{secret.KEY}}")
    assert template.text(lambda path: None) == "Key "
    gapped = template.outbound(lambda path: None)
    assert isinstance(gapped, SecretText) and gapped.reveal({"KEY": "k"}.__getitem__) == "Key k"


@pytest.mark.parametrize(
    "fill", [Template("{{a}}" * 50_000).text, Parameters([{"copy": "{{a}}"}] * 50_000).outbound]
)
def test_a_field_cannot_multiply_a_value_without_end(fill):
    assert fill(lambda path: "x")
    with pytest.raises(StepError, match="more than 33,554,432 bytes"):
        fill(lambda path: ["x" * 1_000_000])
