import shutil
from pathlib import Path

import pytest
from django.utils import timezone

from bots.database import in_database
from bots.knowledge import local_model, vectors
from bots.knowledge.models import Document, Vector
from bots.providers.models import Provider
from litebot.settings import EMBEDDINGS as DEFAULT
from tests.support.api import Answer

HELP = {
    "refunds.txt": "Purchases are reimbursed within two weeks.",
    "pets.txt": "Dogs are welcome in every room.",
    "wifi.txt": "Das Passwort für das Netzwerk steht am Empfang.",
    "sauna.txt": "桑拿房每周五开放。",
}


@pytest.fixture(scope="session")
def model_folder():
    try:
        _, tokenizer, _ = local_model._files(DEFAULT, download=True)
    except OSError:
        pytest.skip("the default embedding model cannot be downloaded")
    return str(Path(tokenizer).parent)


@pytest.fixture
def provider(api, settings, shelf):
    """Embeds by topic. Its two models give the topics opposite places, so mixing them finds the wrong one."""

    def answer(request):
        api.requests.append(request)
        rows = []
        for text in request.json["input"]:
            topics = [
                any(word in text for word in words) for words in (["Dogs", "puppy"], ["Purchases", "money"])
            ]
            row = [*(topics[::-1] if request.json["model"] == "b" else topics), "?" in text, "?" not in text]
            rows.append([3.0 * row[0], 3.0 * row[1], 0.5 * row[2], 0.5 * row[3]])
        return Answer({"data": [{"index": index, "embedding": row} for index, row in enumerate(rows)]})

    settings.OUTBOUND_ALLOW = [api.address]
    Provider.objects.create(name="vendor", kind="openai", url=api.url)
    settings.EMBEDDINGS = "vendor:a"
    api.answer = answer
    yield api
    vars(api).pop("answer", None)


async def test_a_word_that_is_all_over_the_base_makes_nothing_relevant(shelf, provider):
    places = ["lockers", "showers", "canteen", "garage"]
    await shelf.add({f"{place}.txt": f"Staff may use the {place}." for place in places})
    assert await shelf.found("Staff at NASA?") == []
    assert await shelf.found("Any vegan canteen staff?") == ["canteen.txt"]
    assert len(await shelf.found("Staff?")) == len(places)


async def test_meaning_finds_what_shares_no_word(shelf, settings, model_folder):
    settings.EMBEDDINGS = DEFAULT
    await shelf.add(HELP)
    assert await shelf.found("How soon do I get a refund for what I bought?") == ["refunds.txt"]
    assert await shelf.found("Can I bring my puppy?") == ["pets.txt"]
    assert await shelf.found("What is the capital of Peru?") == []


async def test_an_english_model_leaves_other_languages_to_keywords(shelf, settings, model_folder):
    queries = ["Wo finde ich das Passwort?", "Wann fährt der nächste Zug?", "桑拿几点开放", "今年的冠军是谁"]
    await shelf.add(HELP)
    by_keywords = [await shelf.search(query) for query in queries]
    settings.EMBEDDINGS = model_folder
    await shelf.settle()
    assert (await shelf.document("wifi.txt")).has_vectors
    assert [await shelf.search(query) for query in queries] == by_keywords


async def test_keywords_work_without_the_model_and_vectors_follow(shelf, settings, tmp_path, model_folder):
    settings.EMBEDDINGS = str(tmp_path)
    await shelf.add(HELP)
    document = await shelf.document("pets.txt")
    assert document.status == "ready" and not document.has_vectors
    assert await shelf.found("dogs") == ["pets.txt"]
    shutil.copytree(model_folder, tmp_path, dirs_exist_ok=True)
    await shelf.settle()
    assert await shelf.found("Can I bring my puppy?") == ["pets.txt"]


async def test_changing_the_model_never_mixes_vectors(shelf, settings, provider):
    await shelf.add(HELP)
    assert await shelf.found("puppy?") == ["pets.txt"]
    settings.EMBEDDINGS = "vendor:b"
    assert await shelf.found("puppy?") == []
    assert await shelf.found("dogs") == ["pets.txt"]
    await shelf.settle()
    assert await shelf.found("puppy?") == ["pets.txt"]
    assert await Vector.objects.acount() == len(HELP)


async def test_a_removed_documents_vectors_are_not_found(shelf, provider, monkeypatch):
    monkeypatch.setattr("bots.knowledge.retrieval.VECTOR_CANDIDATES", 0)
    await shelf.add({"old.txt": "Dogs, are they welcome?", "new.txt": "Dogs stay outside."})
    assert await shelf.found("puppy?", 1) == ["old.txt"]
    await shelf.remove("old.txt")
    assert await shelf.found("puppy?", 1) == ["new.txt"]


async def test_a_provider_that_fails_leaves_keywords_working(shelf, provider):
    await shelf.add({"pets.txt": HELP["pets.txt"]})
    working, provider.answer = provider.answer, lambda request: Answer({"error": "down"}, 500)
    await shelf.add({"refunds.txt": HELP["refunds.txt"]})
    assert (await shelf.document("refunds.txt")).status == "ready"
    assert await shelf.found("reimbursed") == ["refunds.txt"]
    provider.answer = working
    await Document.objects.aupdate(leased_until=timezone.now())
    await shelf.settle()
    assert (await shelf.document("refunds.txt")).has_vectors


async def test_vectors_are_kept_where_they_are_searched(shelf, provider):
    await shelf.add({"pets.txt": HELP["pets.txt"]})
    in_pgvector = await in_database(vectors.has_pgvector)
    assert len((await Vector.objects.aget()).values) == (0 if in_pgvector else 4 * 4)
