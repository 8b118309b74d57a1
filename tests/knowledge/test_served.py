"""Through the running product: the API, the admin and a crash."""

import secrets

import pytest
from playwright.sync_api import expect

from tests.knowledge.files import pdf
from tests.support.conversations import data_of
from tests.support.waiting import wait_for


def new_base(server):
    return (
        "/api/knowledge-bases/" + server.create("/api/knowledge-bases", id=f"b{secrets.token_hex(4)}")["id"]
    )


def upload(client, base, name, content):
    return client.post(f"{base}/documents", files={"file": (name, content)})


def documents(server, base):
    return data_of(server.editor.get(f"{base}/documents"))


def settled(server, base):
    wait_for(lambda: all(document["status"] != "indexing" for document in documents(server, base)), 60)
    return {document["name"]: document for document in documents(server, base)}


@pytest.fixture
def base(server):
    return new_base(server)


def test_documents_are_uploaded_listed_searched_and_deleted(server, base):
    assert upload(server.editor, base, "ferry.pdf", pdf("The ferry leaves at noon.")).status_code == 201
    upload(server.editor, base, "scan.pdf", pdf(""))
    listed = settled(server, base)
    assert (listed["ferry.pdf"]["status"], listed["scan.pdf"]["status"]) == ("ready", "failed")
    assert "no text" in listed["scan.pdf"]["error"]

    viewer = server.client(server.issue_token("viewer"))
    (hit,) = data_of(viewer.post(f"{base}/search", json={"query": "ferry"}))
    assert (hit["text"], hit["document"], hit["page"]) == ("The ferry leaves at noon.", "ferry.pdf", 1)

    ferry = f"{base}/documents/{listed['ferry.pdf']['id']}"
    assert upload(viewer, base, "mine.txt", b"Mine").status_code == viewer.delete(ferry).status_code == 403
    assert server.editor.delete(ferry.replace(base, new_base(server))).status_code == 404
    assert server.editor.delete(ferry).is_success
    assert data_of(viewer.post(f"{base}/search", json={"query": "ferry"})) == []


def test_bad_requests_are_refused_and_change_nothing(server, base):
    post = server.editor.post
    assert post("/api/knowledge-bases", json={"id": base.rpartition("/")[2]}).status_code == 409
    assert post("/api/knowledge-bases/absent/search", json={"query": "x"}).status_code == 404
    for body in [{}, {"query": ["x"]}, {"query": "x", "topK": 0}, {"query": "x", "topK": "all"}]:
        assert post(f"{base}/search", json=body).status_code == 400
    broken = {"content": b"x", "headers": {"Content-Type": "multipart/form-data"}}
    for request in [{}, {"json": {"file": "x"}}, {"files": {"other": ("a.txt", b"x")}}, broken]:
        assert post(f"{base}/documents", **request).status_code == 400
    assert documents(server, base) == []


def test_indexing_carries_on_after_a_crash(new_server):
    server = new_server(LITEBOT_EMBEDDINGS="none", LITEBOT_MAX_DOCUMENT_BYTES=1_000_000).start()
    base = new_base(server)
    refusal = upload(server.editor, base, "huge.txt", b"x" * 1_000_001)
    assert refusal.status_code == 413 and "LITEBOT_MAX_DOCUMENT_BYTES" in refusal.text

    text = "\n\n".join(f"Entry {number}. " + "Calm sea and a light wind. " * 40 for number in range(800))
    upload(server.editor, base, "log.txt", text.encode())
    wait_for(lambda: documents(server, base)[0]["progress"])
    server.restart()
    assert settled(server, base)["log.txt"]["chunks"] == 800
    for number in (0, 799):
        hits = data_of(server.editor.post(f"{base}/search", json={"query": str(number)}))
        assert [hit["text"].partition(".")[0] for hit in hits] == [f"Entry {number}"]


def test_an_operator_fills_a_base_and_tries_it(admin_page):
    page = admin_page
    page.goto("/admin/knowledge/knowledgebase/add/")
    page.get_by_label("Name").press_sequentially(f"Harbour {secrets.token_hex(3)}")
    page.get_by_role("button", name="Save", exact=True).click()
    files = {"tides.md": b"High tide is at six <b>sharp</b>.", "scan.pdf": pdf("")}
    page.get_by_label("Add files").set_input_files(
        [
            {"name": name, "mimeType": "application/octet-stream", "buffer": data}
            for name, data in files.items()
        ]
    )
    expect(page.get_by_text("1 ready, 1 failed")).to_be_visible(timeout=60_000)
    expect(page.get_by_text("The file has no text.")).to_be_visible()

    page.get_by_label("Question").fill("When is high tide?")
    page.keyboard.press("Enter")
    expect(page.get_by_role("article")).to_contain_text("High tide is at six <b>sharp</b>.")
    with page.expect_download() as download:
        page.get_by_role("link", name="tides.md").click()
    assert download.value.path().read_bytes() == files["tides.md"]

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Delete tides.md").click()
    expect(page.get_by_text("Nothing here is relevant")).to_be_visible()

    page.get_by_role("link", name="Rename or delete").click()
    page.get_by_role("link", name="Delete").click()
    page.get_by_role("button", name="Yes").click()
    expect(page.get_by_text("deleted successfully")).to_be_visible()
