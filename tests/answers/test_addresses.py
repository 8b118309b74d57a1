import pytest


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Ann.Lee+x@EXAMPLE.com", "Ann.Lee+x@example.com"),
        ("It's Ann.Lee+x@example.com.", "Ann.Lee+x@example.com"),
        ("Ann <Ann.Lee+x@example.com>", "Ann.Lee+x@example.com"),
        ("mailto:Ann.Lee+x@example.com", "Ann.Lee+x@example.com"),
        ("use o'neil@example.org please", "o'neil@example.org"),
        ("ann dot lee at example dot com", "ann.lee@example.com"),
        ("ann.lee @ example.com", "ann.lee@example.com"),
        ("ann.lee＠example.com", "ann.lee@example.com"),
    ],
)
def test_an_email_address_is_found(stored, text, value):
    assert stored("email", text) == value


@pytest.mark.parametrize(
    "text",
    [
        "ann@",
        "ann@example",
        "ann@@example.com",
        "ann..lee@example.com",
        "ann lee@example.com",
        "ann,lee@example.com",
        "a@example.com or b@example.com",
        "not a@example.com",
        "look at example.com",
        "I work at example.com",
    ],
)
def test_an_email_address_in_doubt_is_asked_again(stored, text):
    assert stored("email", text) is None


@pytest.mark.parametrize(
    ("locale", "text", "value"),
    [
        ("en-US", "(202) 555-0142", "+12025550142"),
        ("en-US", "Call me on 202.555.0142, thanks", "+12025550142"),
        ("en-US", "+44 (0)20 7946 0958", "+442079460958"),
        ("en-US", "0044 20 7946 0958", "+442079460958"),
        ("en-US", "two zero two five five five zero one four two", "+12025550142"),
        ("en-US", "555-0142", None),
        ("en-US", "12", None),
        ("en-US", "202 555 0142 or 202 555 0143", None),
        ("en-US", "not 202 555 0142", None),
        ("en-GB", "020 7946 0958", "+442079460958"),
        ("de", "030/901820", "+4930901820"),
        ("ar-EG", "٠١٠٠١٢٣٤٥٦٧", "+201001234567"),
    ],
)
def test_a_phone_number_follows_the_locales_region(stored, locale, text, value):
    assert stored("phone", text, locale=locale) == value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("https://example.com/A?b=1&c=not#d", "https://example.com/A?b=1&c=not#d"),
        ("HTTPS://Example.com/A?b=1&c=not#d", "https://example.com/A?b=1&c=not#d"),
        ("See (https://example.com/A?b=1&c=not#d).", "https://example.com/A?b=1&c=not#d"),
        ("example.com", "https://example.com"),
        ("it's example.com, thanks", "https://example.com"),
        ("www.example.de/x", "https://www.example.de/x"),
        ("bücher.de", "https://bücher.de"),
        ("http://example.org:8080/a_(b)", "http://example.org:8080/a_(b)"),
    ],
)
def test_a_web_address_is_found(stored, text, value):
    assert stored("url", text) == value


@pytest.mark.parametrize(
    "text",
    [
        "no link",
        "notes.txt",
        "ann@example.com",
        "https://",
        "https://example",
        "javascript:alert(1)",
        "ftp://example.com",
        "https://ann:pw@example.com",
        "https://example.com:x",
        "example.com or example.org",
        "http://[",
        "https://exa mple.com",
    ],
)
def test_a_web_address_in_doubt_is_asked_again(stored, text):
    assert stored("url", text) is None
