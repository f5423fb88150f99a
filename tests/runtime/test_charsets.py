import pytest

from runtime.charsets import decode


@pytest.mark.parametrize(
    ("text", "codec", "label"),
    [
        ("5 € “ok”", "cp1252", "ISO-8859-1"),
        ("朱镕基", "gbk", "gb2312"),
        ("①髙橋", "cp932", "Shift_JIS"),
        ("Größe", "utf-16", "utf-8"),
        ("Größe", "utf-8-sig", "latin1"),
        ("Größe", "utf-8", "no-such-charset"),
        ("Größe", "utf-8", "unicode_escape"),
        ('<?xml version="1.0" encoding="koi8-r"?><a>Рубль</a>', "koi8-r", None),
        ("<meta charset=euc-kr><p>똠방각하", "cp949", None),
        ("Příliš žluťoučký kůň úpěl ďábelské ódy\n", "cp1250", None),
        ("Schöne Grüße aus Köln\n", "cp1252", None),
        ("Größe", "utf-8", "us-ascii"),
    ],
)
def test_bytes_are_read_as_a_browser_reads_them(text, codec, label):
    decoded = decode(text.encode(codec), label)
    assert (decoded.text, decoded.is_damaged) == (text, False)


def test_bytes_that_do_not_fit_their_charset_are_noticed():
    assert decode("Zoë B".encode("cp1252"), "utf-8") == ("Zo\ufffd B", "utf-8", True)
    assert not decode("Zo\ufffd B".encode(), "utf-8").is_damaged
