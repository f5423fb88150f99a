from base64 import b64encode
from email.message import EmailMessage

import pytest

from runtime.triggers.mailboxes.reading import digest_of, read_mail


def test_a_mail_gives_its_words_in_their_charsets_and_everything_else_as_attachments():
    forwarded, mail = EmailMessage(), EmailMessage()
    forwarded.set_content("Not this text")
    mail["From"], mail["To"] = '"Müller, Zoë" <zoe@example.com>', "a@example.com, Bo <b@example.com>"
    mail["Subject"], mail["Date"] = "Größe 5", "Thu, 31 Jan 2030 09:00:00 +0100"
    mail.set_content("Schöne Grüße", charset="iso-8859-1")
    mail.add_alternative("<p>Schöne Grüße</p>", subtype="html")
    mail.add_attachment(b"\x00\xff", "application", "pdf", filename="Rechnung März.pdf")
    mail.add_attachment("Nor this", filename="notes.txt")
    mail.add_attachment(forwarded)
    fields, attachments = read_mail(mail.as_bytes(), 0)
    assert (fields["fromName"], fields["from"], fields["replyTo"]) == ("Müller, Zoë", *["zoe@example.com"] * 2)
    assert (fields["to"], fields["subject"]) == (["a@example.com", "b@example.com"], "Größe 5")
    assert (fields["text"], fields["date"]) == ("Schöne Grüße", "2030-01-31T09:00:00+01:00")
    assert [each.name for each in attachments] == ["Rechnung März.pdf", "notes.txt", "attachment.eml"]
    assert attachments[0].data == b"\x00\xff"
    assert b"Not this text" in attachments[2].data


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (b"", {"from": "", "text": "", "date": "1970-01-01T00:00:00+00:00"}),
        ("From: Zoë <z@example.com>\nSubject: Größe\n\nGrüße".encode(), {"fromName": "Zoë", "text": "Grüße"}),
        (b'From: "\nTo: a@\nMessage-ID: <\nDate: soon\nSubject: \xff\n\nHi', {"subject": "\ufffd", "text": "Hi"}),
        (b"To: undisclosed-recipients:;\nContent-Type: text/plain; charset=none\n\nHi", {"to": [], "text": "Hi"}),
        (b"Auto-Submitted: auto-replied\n\nAway", {"isAutomatic": True}),
        (
            b"Content-Type: text/html\n\n<style>p{}</style><p>Dear <b>Bo</b>,</p>a &amp;\n b<br>c",
            {"text": "Dear Bo,\na & b\nc"},
        ),
    ],
    ids=["empty", "raw UTF-8", "broken headers", "unknown charset", "automatic", "only HTML"],
)
def test_untidy_mail_is_still_read(raw, expected):
    fields, attachments = read_mail(raw, 0)
    assert ({name: fields[name] for name in expected}, attachments) == (expected, [])


def multipart(kind, *parts):
    pieces = "".join(f"--{kind}\n{part}\n" for part in parts)
    return f"Content-Type: multipart/{kind}; boundary={kind}\n\n{pieces}--{kind}--\n"


PLAIN, HTML = "Content-Type: text/plain\n\n", "Content-Type: text/html\n\n"
PDF = "Content-Type: application/pdf\nContent-Disposition: inline; filename=a.pdf\n\n%PDF"
ORDERS = "Content-Type: text/plain; name=orders.txt\n\n1,2"
SPLIT_HTML = multipart("mixed", HTML + "<p>One</p>", PDF, HTML + "<p>Two</p>")


@pytest.mark.parametrize(
    ("raw", "text", "html", "names"),
    [
        (multipart("mixed", HTML + "<p>One</p>", ORDERS), "One", "<p>One</p>", ["orders.txt"]),
        (ORDERS, "", "", ["orders.txt"]),
        (multipart("mixed", PLAIN + "One", PDF, PLAIN + "Two"), "One\n\nTwo", "", ["a.pdf"]),
        (multipart("mixed", PLAIN, PDF, PLAIN + "Two"), "Two", "", ["a.pdf"]),
        (multipart("alternative", PLAIN + "Both", SPLIT_HTML), "Both", "<p>One</p>\n\n<p>Two</p>", ["a.pdf"]),
        (multipart("alternative", PLAIN + "One", PLAIN + "Eins"), "One", "", ["attachment.txt"]),
        (multipart("related", HTML + "One", PLAIN + "Linked"), "One", "One", ["attachment.txt"]),
        (multipart("mixed", PLAIN + "One", "Content-Disposition: attachment\n\nLog"), "One", "", ["attachment.txt"]),
    ],
    ids=["named", "only a file", "split", "file first", "split HTML", "alternatives", "related", "attached"],
)
def test_the_body_is_all_the_inline_text_that_has_no_file_name(raw, text, html, names):
    fields, attachments = read_mail(raw.encode(), 0)
    assert (fields["text"], fields["html"], [each.name for each in attachments]) == (text, html, names)


@pytest.mark.parametrize(
    ("label", "codec", "words"),
    [
        ("windows-874", "cp874", "สวัสดี"),
        ("iso-8859-8-i", "iso-8859-8", "שלום"),
        ("GB2312", "gbk", "朱镕基"),
        ("shift_jis", "cp932", "①髙"),
        ("iso-8859-1", "cp1252", "5 € “ok”"),
        ("utf-7", "utf-7", "Grüße"),
        ("iso-2022-kr", "iso-2022-kr", "안녕"),
    ],
)
def test_a_charset_label_is_read_as_its_senders_mean_it(label, codec, words):
    data = words.encode(codec)
    head = f"Subject: =?{label}?B?{b64encode(data).decode()}?=\nContent-Type: text/plain; charset={label}\n\n"
    fields, _ = read_mail(head.encode() + data, 0)
    assert (fields["subject"], fields["text"]) == (words, words)


@pytest.mark.parametrize("head", [b"", b"Content-Type: text/plain; charset=unknown-8bit\n"])
@pytest.mark.parametrize("codec", ["utf-8", "cp1252"])
@pytest.mark.parametrize("words", ["Grüße", "5 € “ok”", "a1£z", "£5 ±1 °C ©®™"])
def test_text_with_no_known_label_is_utf_8_or_western(head, codec, words):
    assert read_mail(head + b"\n" + words.encode(codec), 0)[0]["text"] == words


@pytest.mark.parametrize(
    "listed",
    [
        "a@x.com; b@x.com",
        "a@x.com;b@x.com;",
        '"Doe; Al" <a@x.com>; Bo <b@x.com>',
        "One: a@x.com;, Two: b@x.com;",
        "Both: a@x.com, b@x.com;",
    ],
)
def test_semicolons_part_addresses_too(listed):
    fields, _ = read_mail(f"To: {listed}\nCC: {listed}\n\nHi".encode(), 0)
    assert fields["to"] == fields["cc"] == ["a@x.com", "b@x.com"]


def test_a_mail_is_known_by_its_own_headers_and_its_body():
    mail = b"Message-ID: <1@example.com>\r\nSubject: Hi\r\n\r\nOne"
    assert digest_of(mail) == digest_of(b"Received: by another server\r\n" + mail)
    assert digest_of(mail) != digest_of(mail.replace(b"One", b"Two"))
