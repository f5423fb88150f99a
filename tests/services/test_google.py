import base64
import re
from email import message_from_bytes, policy
from email.message import EmailMessage

from aiohttp import web

from runtime.outgoing.credentials.services import GoogleSheets
from tests.support.files import download
from tests.support.services import refuse

ID, FILE, ROWS = "1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs", "{{ payload.file }}", "{{ payload }}"
LINK = f"https://docs.google.com/spreadsheets/d/{ID}/edit#gid=7"
DATE = {"type": "DATE", "pattern": "d/m/yyyy"}


def cell(value, shown=None, layout=None):
    typed = {"stringValue" if isinstance(value, str) else "numberValue": value}
    formatted = {"effectiveFormat": {"numberFormat": layout}} if layout else {}
    return {"effectiveValue": typed, "formattedValue": shown or str(value), **formatted}


def spreadsheet(stand_in, *rows, zone="Europe/Berlin", columns=3):
    size = {"rowCount": max(len(rows), 1000), "columnCount": columns}

    def read(request):
        """Google leaves out what is 0 or empty, and the empty rows at the end of a range."""
        if "ranges" in request.query:
            first, last = map(int, re.fullmatch(r"'(?:Ada''s|A)'!(\d+):(\d+)", request.query["ranges"]).groups())
            assert first <= last <= size["rowCount"]
            part = [{"values": row} if row else {} for row in rows[first - 1 : last]]
            while part and not part[-1]:
                part.pop()
            data = {"startRow": first - 1, "rowData": part}
            return {"sheets": [{"data": [{name: value for name, value in data.items() if value}]}]}
        tabs = [{"sheetId": 7, "title": "Ada's", "gridProperties": size}]
        tabs.insert(0, {"title": "A", "gridProperties": size})
        chart = {"sheetId": 3, "title": "Chart"}
        return {"properties": {"timeZone": zone}, "sheets": [{"properties": tab} for tab in [chart, *tabs]]}

    return stand_in(
        "google_sheets", {f"GET /v4/spreadsheets/{ID}": read, f"POST /v4/spreadsheets/{ID}:batchUpdate": {}}
    )


def written(sheets):
    return [
        each for request in sheets.at(f"POST /v4/spreadsheets/{ID}:batchUpdate") for each in request.body["requests"]
    ]


def entered(request):
    return [[each.get("userEnteredValue") for each in row["values"]] for row in request["rows"]]


PEOPLE = (
    [cell("Code"), cell("Due"), cell("Total")],
    [cell(7, "007"), cell(47484, "1/1/2030", DATE), cell(0.30000000000000004, "€0.30")],
    [],
    [cell("010")],
)


def test_a_sheet_is_read_as_rows_with_its_dates_and_leading_zeros(stand_in):
    sheets = spreadsheet(stand_in, *PEOPLE)
    assert sheets.consent["scope"] == "https://www.googleapis.com/auth/spreadsheets"
    assert "access_type=offline" in GoogleSheets.model_fields["sign_in_address"].default
    rows = [{"Code": "007", "Due": "2030-01-01", "Total": 0.3}, {"Code": "010", "Due": None, "Total": None}]
    assert sheets.output("read_rows", spreadsheet=LINK) == rows
    assert sheets.output("read_rows", spreadsheet=ID, tab="ada's", where={"code": "010"}) == rows[1:]
    assert sheets.failure("read_rows", spreadsheet=ID, tab="B").endswith("one of “A”, “Ada's”")


def test_added_text_is_never_taken_for_a_formula_or_a_number(stand_in):
    sheets = spreadsheet(stand_in, *PEOPLE[:2])
    row = {"Note": "=IMPORTXML(A1)", "total": 12345678901234567, "Due": "2030-01-02", "Code": "0042"}
    assert sheets.output("add_rows", [row], spreadsheet=LINK, rows=ROWS) == {"added": 1}
    wider, heading, added = written(sheets)
    assert wider == {"appendDimension": {"sheetId": 7, "dimension": "COLUMNS", "length": 1}}
    assert heading["updateCells"]["start"] == {"sheetId": 7, "rowIndex": 0, "columnIndex": 3}
    texts = [{"stringValue": text} for text in ("0042", "12345678901234567", "=IMPORTXML(A1)")]
    assert entered(added["appendCells"]) == [[texts[0], {"numberValue": 47485}, *texts[1:]]]
    assert added["appendCells"]["rows"][0]["values"][1]["userEnteredFormat"] == {"numberFormat": DATE}


def test_rows_go_to_the_first_tab_with_cells_and_times_into_a_zone_that_has_no_name(stand_in):
    sheets = spreadsheet(stand_in, [cell("At")], zone="GMT-06:00")
    sheets.output("add_rows", spreadsheet=ID, rows={"At": "2030-01-01T18:00:00Z"})
    [added] = written(sheets)
    assert (added["appendCells"]["sheetId"], entered(added["appendCells"])) == (0, [[{"numberValue": 47484.5}]])


def test_a_new_spreadsheet_gives_its_link(stand_in):
    sheets = stand_in("google_sheets", {"POST /v4/spreadsheets": {"spreadsheetId": ID, "spreadsheetUrl": LINK}})
    assert sheets.output("create", title="Orders") == {"id": ID, "link": LINK}
    assert sheets.requests[0].body == {"properties": {"title": "Orders"}}


def test_changing_rows_writes_only_the_cells_that_differ_and_adds_the_rest(stand_in):
    sheets = spreadsheet(stand_in, *PEOPLE)
    rows = [{"Code": "007", "Due": "2030-01-01", "Total": 0.3}, {"Code": "010", "Total": 5}, {"Code": "7"}]
    counts = sheets.output("change_rows", rows, spreadsheet=LINK, rows=ROWS, matchBy="Code")
    assert counts == {"changed": 1, "added": 1, "notFound": 0}
    changed, added = written(sheets)
    assert changed["updateCells"]["start"] == {"sheetId": 7, "rowIndex": 3, "columnIndex": 2}
    assert entered(added["appendCells"]) == [[{"stringValue": "7"}]]
    empty = spreadsheet(stand_in)
    assert empty.output("change_rows", {"A": 1, "B": 2}, spreadsheet=LINK, rows=ROWS, matchBy="b")["added"] == 1
    assert entered(written(empty)[0]["updateCells"]) == [[{"stringValue": "A"}, {"stringValue": "B"}]]


def test_changing_rows_adds_no_column_and_drops_no_field_unless_asked(stand_in):
    sheets = spreadsheet(stand_in, *PEOPLE)
    change = {"spreadsheet": LINK, "rows": {"Code": "010", "Totl": 5}, "matchBy": "Code"}
    assert sheets.failure("change_rows", **change).startswith("the sheet has no column “Totl”; name the fields like")
    assert (sheets.output("change_rows", addColumns=False, **change)["changed"], written(sheets)) == (0, [])
    sheets.output("change_rows", addColumns=True, **change)
    assert [entered(each["updateCells"]) for each in written(sheets)[1:]] == [
        [[{"stringValue": "Totl"}]],
        [[{"numberValue": 5}]],
    ]


def test_a_large_sheet_is_read_in_parts_and_only_as_far_as_needed(stand_in):
    rows = [[cell(f"n{n}")] if n % 500 < 490 else [] for n in range(1200)]
    sheets = spreadsheet(stand_in, [cell("Title")], [cell("Code"), cell("Total")], *rows, columns=200)
    place = {"spreadsheet": LINK, "headerRow": 2}

    def ranges():
        asked, sheets.requests[:] = [each.query["ranges"] for each in sheets.requests[1:] if "ranges" in each.query], []
        return [text.partition("!")[2] for text in asked]

    assert (sheets.output("read_rows", most=1, **place), ranges()) == ([{"Code": "n0", "Total": None}], ["2:102"])
    assert [row["Code"] for row in sheets.output("read_rows", **place)] == [
        row[0]["formattedValue"] for row in rows if row
    ]
    assert ranges() == ["2:501", "502:1001", "1002:1202"]
    assert (len(sheets.output("read_rows", where={"Code": "n700"}, most=1, **place)), len(ranges())) == (1, 2)
    sheets.output("change_rows", rows={"Code": "n1100", "Total": 5}, matchBy="Code", **place)
    assert written(sheets)[0]["updateCells"]["start"] == {"sheetId": 7, "rowIndex": 1102, "columnIndex": 1}


def test_drive_waits_out_a_403_rate_limit_and_moves_files_byte_for_byte(stand_in, circus, report):
    def error(status, reason):
        return refuse(status, {"error": {"code": status, "message": "No.", "errors": [{"reason": reason}]}})

    about = {"id": ID, "name": "report.json", "mimeType": "application/json", "size": "5"}
    content = {"body": b"{ \xff }", "content_type": "application/json"}
    routes = {
        "GET /drive/v3/files": (error(403, "userRateLimitExceeded"), {"nextPageToken": "2"}, {"files": [about]}),
        "POST /drive/v3/files": error(403, "accessNotConfigured"),
        "POST /upload/drive/v3/files": lambda _: web.Response(
            headers={"Location": f"{drive.url}/session?upload_id=a%2Bb"}
        ),
        "PUT /session": about,
        f"GET /drive/v3/files/{ID}": lambda request: web.Response(**content) if "alt" in request.query else about,
        f"POST /drive/v3/files/{ID}/permissions": {"id": "p", "role": "reader"},
    }
    drive = stand_in("google_drive", routes)
    assert [file["size"] for file in drive.output("find_files", name="Ada's")] == [5]
    assert drive.requests[-1].query["q"] == r"trashed = false and name contains 'Ada\'s'"
    assert (
        drive.output("save_file", report, file=FILE, folder=f"https://drive.google.com/drive/folders/{ID}")["id"] == ID
    )
    begun, uploaded = drive.requests[-2:]
    assert (begun.query["uploadType"], begun.body) == ("resumable", {"name": "report.csv", "parents": [ID]})
    assert begun.headers["x-upload-content-type"] == "text/csv"
    assert (uploaded.query, uploaded.body) == ({"upload_id": "a+b"}, b"a,b\n\xff")
    assert download(circus, drive.output("fetch_file", file=ID)["file"]) == content["body"]
    about["size"] = str(200 * 2**20 + 1)
    assert ("larger than 200 MiB" in drive.failure("fetch_file", file=ID), "alt" in drive.requests[-1].query) == (
        True,
        False,
    )
    about["mimeType"] = "application/vnd.google-apps.document"
    drive.routes[f"GET /drive/v3/files/{ID}/export"] = lambda request: web.Response(text=request.query["mimeType"])
    assert download(circus, drive.output("fetch_file", file=ID)["file"]) == b"application/pdf"
    assert "enable this API" in drive.failure("create_folder", name="New")
    drive.output("share", file=ID, email="Ada <ada@example.com>")
    assert drive.requests[-1].body == {"type": "user", "emailAddress": "ada@example.com", "role": "reader"}


def test_drive_makes_a_folder_and_searches_shared_drives_wholly_or_not_at_all(stand_in):
    folder = {"id": "new", "name": "2030", "mimeType": "application/vnd.google-apps.folder"}
    lists = tuple({"kind": "drive#fileList", "incompleteSearch": is_cut, "files": [folder]} for is_cut in (False, True))
    drive = stand_in("google_drive", {"POST /drive/v3/files": folder, "GET /drive/v3/files": lists})
    made = drive.output("create_folder", name=2030, folder=ID)
    assert (made["id"], made["size"]) == ("new", None)
    assert drive.requests[0].body == {"name": "2030", "mimeType": folder["mimeType"], "parents": [ID]}
    assert drive.output("find_files") == [made]
    assert drive.requests[1].query["corpora"] == "allDrives"
    assert drive.failure("find_files").endswith("so name a folder")


def test_guests_who_stay_keep_their_answers_and_data_puts_no_link_into_the_notes(stand_in):
    ada = {"email": "ada@example.com", "responseStatus": "accepted"}
    event = {
        "start": {"date": "2030-03-01"},
        "end": {"date": "2030-03-02"},
        "attendees": [ada, {"email": "b@c.example"}],
    }
    spent = refuse(403, {"error": {"message": "Too many.", "errors": [{"reason": "quotaExceeded"}]}})
    path = "/calendars/primary/events/e1"
    calendar = stand_in("google_calendar", {f"GET {path}": event, f"PATCH {path}": (event, spent)})
    changes = {"guests": "Ada@example.com, cy@example.com", "notes": "<b>{{ payload }}</b>"}
    calendar.output("change_event", "<a href=x>1 < 2", event="e1", **changes)
    sent = {"description": "<b>&lt;a href=x>1 < 2</b>", "attendees": [ada, {"email": "cy@example.com"}]}
    assert calendar.requests[-1].body == sent
    assert calendar.failure("change_event", event="e1", place="Hall").endswith("try again later")


def test_an_all_day_event_ends_on_its_last_day_both_ways(stand_in):
    events = "/calendars/primary/events"
    routes = {f"POST {events}": lambda request: {"id": "e1", **request.body}, f"GET {events}": {}}
    calendar = stand_in("google_calendar", routes | {f"DELETE {events}/e1": 204})
    added = calendar.output("add_event", title="Fair", start="2030-03-01", end="2030-03-02", guests="ada@example.com")
    assert (added["end"], added["allDay"], added["guests"]) == ("2030-03-02", True, ["ada@example.com"])
    assert (calendar.requests[0].body["end"]["date"], calendar.requests[0].query) == (
        "2030-03-03",
        {"sendUpdates": "all"},
    )
    assert calendar.output("add_event", title="Call", start="2030-03-01T09:00")["end"] == "2030-03-01T10:00:00+00:00"
    assert calendar.output("find_events", since="2030-03-01", until="2030-03-01") == []
    assert calendar.requests[-1].query["timeMax"] == "2030-03-02T00:00:00+00:00"
    calendar.routes[f"PATCH {events}/e1"] = calendar.requests[0].body
    calendar.output("change_event", event="e1", place="Hall")
    assert calendar.requests[-1].body == {"location": "Hall"}
    assert calendar.output("delete_event", event="e1", notify=False) == {"deleted": True}
    assert calendar.requests[-1].query == {"sendUpdates": "none"}


def test_gmail_sends_and_reads_whole_mails(stand_in, circus, report):
    stored, me = EmailMessage(), "/gmail/v1/users/me"
    stored["From"], stored["Subject"] = "Ada <ada@example.com>", "Grüße"
    stored.set_content("Hello")
    stored.add_attachment(b"\xff", "application", "pdf", filename="a.pdf")
    raw = base64.urlsafe_b64encode(stored.as_bytes()).decode().rstrip("=")
    routes = {
        f"GET {me}/profile": {"emailAddress": "me@example.com"},
        f"POST /upload{me}/messages/send": {"id": "sent"},
        f"POST /upload{me}/drafts": {"id": "draft", "message": {"id": "m2"}},
        f"GET {me}/messages": {"messages": [{"id": "gone"}, {"id": "m1"}]},
        f"GET {me}/messages/gone": refuse(404, {"error": {"message": "Requested entity was not found."}}),
        f"GET {me}/messages/m1": {"id": "m1", "raw": raw, "internalDate": "1700000000000", "labelIds": ["UNREAD"]},
        f"GET {me}/labels": {"labels": [{"id": "Label_1", "name": "Done"}]},
        f"POST {me}/messages/batchModify": 204,
    }
    gmail = stand_in("gmail", routes)
    letter = {"to": "a@example.com, b@example.com", "bcc": "c@example.com", "subject": "Hi\nBcc: d@example.com"}
    assert gmail.output("send", report, attachments=FILE, **letter) == {"id": "sent"}
    mail = message_from_bytes(gmail.requests[-1].body, policy=policy.default)
    assert (mail["From"], mail["To"], mail.get_all("Bcc")) == ("me@example.com", letter["to"], [letter["bcc"]])
    assert next(mail.iter_attachments()).get_payload(decode=True) == b"a,b\n\xff"
    assert gmail.output("draft", to="a@example.com", subject="Later") == {"id": "draft"}
    drafted = gmail.requests[-1]
    assert (drafted.query, drafted.headers["content-type"]) == ({"uploadType": "media"}, "message/rfc822")
    assert message_from_bytes(drafted.body)["Subject"] == "Later"
    [found] = gmail.output("find_mail", subject='a" OR "b', unread=True, attachments=True)
    assert gmail.at(f"GET {me}/messages")[0].query == {"q": 'subject:"a OR b" is:unread', "maxResults": "25"}
    assert (found["from"], found["subject"], found["text"]) == ("ada@example.com", "Grüße", "Hello")
    assert download(circus, found["attachments"][0]) == b"\xff"
    gmail.output("label_mail", [found], mails=ROWS, label="done", markRead=True)
    assert gmail.requests[-1].body == {"ids": ["m1"], "addLabelIds": ["Label_1"], "removeLabelIds": ["UNREAD"]}
    assert gmail.failure("find_mail", {"who": ""}, **{"from": "{{ payload.who }}"}) == "“From” came out empty"


def test_a_mail_that_is_larger_than_any_payload_is_still_found(stand_in):
    attached = b"Content-Type: application/zip\r\n\r\n" + b"x" * 26_000_000
    raw = base64.urlsafe_b64encode(b"Subject: Large\r\n" + attached).decode()
    mail, path = {"id": "m1", "raw": raw, "internalDate": "1700000000000"}, "GET /gmail/v1/users/me/messages"
    gmail = stand_in("gmail", {path: {"messages": [{"id": "m1"}]}, f"{path}/m1": mail})
    assert [found["subject"] for found in gmail.output("find_mail")] == ["Large"]
