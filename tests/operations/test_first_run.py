"""What a newcomer meets. CI also runs this file against the installed package."""

import re
import stat

import pytest

from tests.support.flows import ask, chain, end, node, start
from tests.support.server import Server


@pytest.fixture(scope="module")
def demo():
    with Server("--demo") as started:
        yield started


def static_files(page):
    return set(re.findall(r'(?:src|href)="(/static/[^"]+)"', page.text))


def test_the_printed_password_signs_in_and_the_admin_has_its_files(demo):
    assert f"{demo.url}/admin/" in demo.log
    files = static_files(demo.admin.get("/admin/"))
    assert {demo.anonymous.get(file).status_code for file in files} == {200}


def test_each_printed_link_opens_a_chat_page_with_its_files(demo):
    pages = [demo.anonymous.get(link) for link in re.findall(r"Chat +(\S+)", demo.log)]
    assert {page.status_code for page in pages} == {200}
    assert {demo.anonymous.get(file).status_code for file in static_files(pages[0])} == {200}


def test_a_flow_with_a_script_runs(demo):
    double = node("code", script="UO_Data.session_storage.twice = UO_Data.session_storage.n * 2")
    chat = demo.talk(chain(start(), ask("How many?", "n", inputType="number"), double, end("{{twice}}")))
    assert chat.say("Hello") == ["How many?"]
    assert chat.say("21") == ["42"]


def test_the_data_is_private_to_its_owner(demo):
    assert stat.S_IMODE(demo.data.stat().st_mode) == 0o700
    assert stat.S_IMODE((demo.data / "secret.key").stat().st_mode) == 0o600


def test_nothing_goes_wrong_on_the_way_up(demo):
    assert not re.search("Traceback|ERROR|WARNING|Warning", demo.log), demo.log
