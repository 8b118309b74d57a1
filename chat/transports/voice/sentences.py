"""Cuts a bot's text into what is worth sending to a voice, as the text arrives."""

import re

# Speech endpoints refuse long inputs, and nothing is heard until the whole piece has been spoken into a file.
LONGEST = 400

_END = re.compile(
    r"""
      # A full stop, but not that of a list's number, an initial or a title.
      (?<!^\d) (?<!^\d\d) (?<!\b[A-Z]) (?<!\b(?:Dr|Mr|Ms|St)) (?<!\bMrs) \. ["'”’)*_]* \s
    | [!?…؟।] ["'”’)*_]* \s
    | [。！？\n]
    """,
    re.VERBOSE,
)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_MARKS = re.compile(r"^(?:[#>]+|[-+*])\s+|^```.*|(?<!\w)[*_~]+(?=\S)|(?<=\S)[*_~]+(?!\w)|`")


class Sentences:
    def __init__(self) -> None:
        self._unfinished = ""

    def add(self, text: str) -> list[str]:
        """The sentences that `text` finishes, without their Markdown."""
        self._unfinished += text
        finished = []
        while length := _first_sentence_length(self._unfinished):
            sentence, self._unfinished = self._unfinished[:length], self._unfinished[length:]
            finished.append(_MARKS.sub("", _LINK.sub(r"\1", sentence.strip())))
        return [sentence for sentence in finished if any(map(str.isalnum, sentence))]

    def finish(self) -> list[str]:
        return self.add("\n")


def _first_sentence_length(text: str) -> int:
    if end := _END.search(text, 0, LONGEST):
        return end.end()
    return 0 if len(text) < LONGEST else text.rfind(" ", 0, LONGEST) + 1 or LONGEST
