import os
import re
import subprocess
import sys

import pytest

from tests.support.server import ROOT

PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md")])


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def test_the_tutorial_and_the_chat_examples_run(new_server):
    server = new_server().start()
    environment = os.environ | {"TOKEN": server.token, "LITEBOT_URL": server.url, "no_proxy": "*"}

    def run(*command):
        command = [part.replace("http://127.0.0.1:3345", server.url) for part in command]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout

    assert "Nice to meet you, Ida." in [run("sh", "-c", block) for block in blocks("tutorial.md", "sh")][-1]
    assert '"response":"What is your name?"' in run("sh", "-c", *blocks("chat.md", "sh"))
    assert (
        run(sys.executable, "-c", *blocks("chat.md", "python"))
        == "What is your name?\nNice to meet you, Ida.\n"
    )


def anchors(page):
    headings = re.findall(r"^#+ (.*)", re.sub(r"\]\(.*?\)", "", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "x", page.read_text(), flags=re.DOTALL)
    for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
