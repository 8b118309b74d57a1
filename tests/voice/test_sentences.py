import pytest

from chat.transports.voice.sentences import LONGEST, Sentences


def spoken(pieces):
    sentences = Sentences()
    return [sentence for piece in pieces for sentence in sentences.add(piece)] + sentences.finish()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hello! It costs 3.50 today. Anything else", ["Hello!", "It costs 3.50 today.", "Anything else"]),
        (
            "Dr. Okafor and J. Lund are in. Come at 9. Bye",
            ["Dr. Okafor and J. Lund are in.", "Come at 9.", "Bye"],
        ),
        ("1. Small\n2. Large", ["1. Small", "2. Large"]),
        ("你好。要什么？", ["你好。", "要什么？"]),
        ("## Menu\n- **Large** `pizza`\n\n---\n", ["Menu", "Large pizza"]),
        ("See [our menu](https://example.com/a.b). *Enjoy!* Bye", ["See our menu.", "Enjoy!", "Bye"]),
        ("Write to a_b@example.com, 2 * 3 times", ["Write to a_b@example.com, 2 * 3 times"]),
    ],
)
def test_text_is_cut_alike_whether_it_comes_whole_or_letter_by_letter(text, expected):
    assert spoken([text]) == spoken(text) == expected


def test_a_sentence_is_handed_over_as_soon_as_it_ends():
    sentences = Sentences()
    assert sentences.add("We are") == []
    assert sentences.add(" open. Come") == ["We are open."]


@pytest.mark.parametrize("text", ["word " * 500, "字" * 2000])
def test_text_with_no_end_is_cut_into_pieces_that_a_voice_accepts(text):
    pieces = spoken([text])
    assert max(map(len, pieces)) <= LONGEST
    assert "".join(pieces).replace(" ", "") == text.replace(" ", "")
