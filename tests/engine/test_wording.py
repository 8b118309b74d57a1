import json
import re

import pytest

import flows.steps  # noqa: F401  (Steps add their sentences when they are imported.)
from flows.engine.wording import DEFAULTS, LOCALES


@pytest.mark.parametrize("file", sorted(LOCALES.glob("*.json")), ids=lambda file: file.stem)
def test_a_translation_has_every_sentence_with_the_same_gaps(file):
    def gaps(sentences):
        return {key: set(re.findall(r"\{\w+\}", text)) for key, text in sentences.items() if text}

    assert gaps(json.loads(file.read_bytes())) == gaps(DEFAULTS)
