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
        (b'From: "\nTo: a@\nMessage-ID: <\nDate: soon\nSubject: Caf\xe9\n\nHi', {"subject": "Café", "text": "Hi"}),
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
@pytest.mark.parametrize("words", ["Grüße", "5 € “ok”", "a1£z", "That makes £5, please.", "£5 ±1 °C ©®™"])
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


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ("[Desk] Jo: sales <jo@x.com>", "[Desk] Jo: sales"),
        ("Doe, Jo <jo@x.com>", "Doe, Jo"),
        ("list@y.com on behalf of Jo <jo@x.com>", "list@y.com on behalf of Jo"),
        ('"Jo \\"J\\" <boss@x.com>" <jo@x.com>', 'Jo "J" <boss@x.com>'),
        ("Jo :-( <jo@x.com>", "Jo :-("),
        ("jo@x.com (Jo)", "Jo"),
        ("=?utf-8?Q?Doe,_J=C3?=\n =?UTF-8?Q?=B6?= <jo@x.com>", "Doe, Jö"),
        ('"=?utf-8?B?SsO2?=" <jo@x.com>', "Jö"),
        ("=?utf-8?Q?Jo_=3Cjo=40x.com=3E?=", "Jo"),
        ("=?iso-2022-jp?B?GyRCOzMbKEI=?= =?iso-2022-jp?B?GyRCRUQbKEI=?= <jo@x.com>", "山田"),
    ],
)
def test_the_sender_is_found_however_the_name_is_written(header, name):
    fields, _ = read_mail(f"From: {header}\n\nHi".encode(), 0)
    assert (fields["fromName"], fields["from"]) == (name, "jo@x.com")


@pytest.mark.parametrize(
    "header",
    [
        "Content-Disposition: attachment; filename=Größe (2) [new].csv; size=3",
        "Content-Type: text/csv; name=Größe (2) [new].csv",
        'Content-Disposition: inline; filename="=?latin1?Q?Gr=F6=DFe_(2)?=\n =?latin1?Q?_[new].csv?="',
        "Content-Type: a/b; name=G.csv; name*0*=utf-8''Gr%C3; name*1*=%B6%C3%9Fe%20(2);\n name*2=\" [new].csv\"",
    ],
)
def test_an_attachment_keeps_its_whole_name(header):
    assert read_mail(f"{header}\n\n1,2".encode(), 0)[1][0].name == "Größe (2) [new].csv"


@pytest.mark.parametrize(
    ("kind", "body", "text"),
    [
        ("html", "a<ul><li>b</ul>c<hr>d<!-- e --><pre>f\ng</pre>", "a\nb\nc\nd\nf\ng"),
        ("html", "Sum<table><tr><td>Tea<td>1<b>2</b><tr><td>Tin<td>3</table>", "Sum\nTea 12\nTin 3"),
        ("plain; format=flowed", "One long \r\nline\r\n From\r\n-- \r\nJo", "One long line\nFrom\n-- \nJo"),
        ("plain; format=flowed; delsp=yes", "https://x.com/a \r\nb \r\nc", "https://x.com/abc"),
    ],
)
def test_the_text_has_the_lines_that_a_reader_sees(kind, body, text):
    assert read_mail(f"Content-Type: text/{kind}\n\n{body}".encode(), 0)[0]["text"] == text


@pytest.mark.parametrize(
    ("written", "date"),
    [
        ("Tue, 9 Jul 2030 10:00:00 CEST", "2030-07-09T10:00:00+02:00"),
        ("Tue, 9 Jul 2030 10:00:00 -0330 (NST)", "2030-07-09T10:00:00-03:30"),
        ("9 Jul 2030 1:05 PM GMT+2", "2030-07-09T13:05:00+02:00"),
        ("2030-07-09 10:00:00 JST", "2030-07-09T10:00:00+09:00"),
        ("Tue Jul  9 10:00:00 2030", "2030-07-09T10:00:00+00:00"),
        ("Tue, 9 Jul 2030 10:00:00 IST", "1970-01-01T00:00:00+00:00"),
    ],
)
def test_a_date_keeps_its_zone_and_one_in_doubt_gives_way_to_the_time_of_arrival(written, date):
    assert read_mail(f"Date: {written}\n\nHi".encode(), 0)[0]["date"] == date


def test_a_text_that_is_too_long_for_a_field_is_also_attached_whole():
    fields, (whole,) = read_mail(b"\n" + (text := b"x" * 2_000_001), 0)
    assert (len(fields["text"]), fields["text"][-1], whole.data) == (2_000_000, "…", text)


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (b"From: Cron <root>\nCc: a@x.example b@x.example\n\n", {"from": "root", "cc": ["a@x.example", "b@x.example"]}),
        (b"Subject: Tea has\n\tshipped\n\n", {"subject": "Tea has shipped"}),
        (b"Content-Type: multipart/mixed; boundary=gone\n\nTea", {"text": "Tea"}),
        (b"Content-Type: text/plain charset=latin1\n\nTh\xe9", {"text": "Thé"}),
        (b"\nTea: \xa35\n", {"text": "Tea: £5"}),
        (b"Date: Tue Jul  9 10:00:00 CEST 2030\n\n", {"date": "2030-07-09T10:00:00+02:00"}),
    ],
)
def test_mail_that_a_script_put_together_loses_nothing(raw, expected):
    fields, attachments = read_mail(raw, 0)
    assert ({name: fields[name] for name in expected}, attachments) == (expected, [])
