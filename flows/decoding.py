"""The text in a file that a user gave us."""

from contextlib import suppress


def text_of(content: bytes) -> str:
    """Whichever encoding it was saved in. Raises ValueError, with a message for the user."""
    import chardet  # Slow to import.

    # Those of DOS, old Macs and mainframes are left out: short texts are mistaken for them.
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(content, encoding_era=era, prefer_superset=True, max_bytes=len(content) + 1)
    if found["encoding"]:
        with suppress(UnicodeError):
            return content.decode(found["encoding"])
    raise ValueError("The file is not text in any known encoding. Save it as UTF-8.")
