import os
import zipfile
from io import BytesIO

import pytest

from tests.support.client import Client
from tests.support.files import download, fetch, send_file, upload, workbook
from tests.support.flows import flow, node, start, stop, sub_flow, terminate
from tests.support.people import member_of, outsider_to

READ = node("READ_TABLE", file="{{ payload.file }}")
WRITE = node("WRITE_TABLE", items="{{ payload }}", format="csv", name="Out")
ROWS = [{"id": "00417", "price": 1.5}]


def reader():
    return flow("start > read > end", start=start(fields=[{"name": "file", "type": "file"}]), read=READ)


def delete(client, published):
    client.expect(204, "DELETE", f"flows/{published['id']}/")


@pytest.mark.parametrize("size", ["memory", "redis", "postgres"])
def test_a_file_goes_through_a_run_and_goes_when_the_run_does(shared_installation, size):
    circus = shared_installation(size)
    published = circus.publish(flow("start > read > write > end", read=READ, write=WRITE))
    given = upload(circus, published, "in.xlsx", workbook([["id", "price"], ["00417", 1.5]]))
    made = circus.run(published, {"file": given})["output"]["file"]
    assert (made["name"], made["type"]) == ("Out.csv", "text/csv")
    assert download(circus, made) == b"\xef\xbb\xbfid,price\r\n00417,1.5\r\n"
    delete(circus, published)
    assert [fetch(circus, file).status for file in (given, made)] == [404, 404]


def test_a_download_is_the_same_bytes_and_never_a_page(circus):
    data = b"<script>alert(1)</script>" + os.urandom(2_500_000)
    file = upload(circus, circus.save(reader()), "../../Grüße.html", data, media_type="text/html")
    reply = fetch(circus, file)
    assert (file["name"], file["size"], reply.data) == ("Grüße.html", len(data), data)
    assert reply.headers["Content-Disposition"] == "attachment; filename*=utf-8''Gr%C3%BC%C3%9Fe.html"
    assert reply.headers["Content-Type"] == "application/octet-stream"
    assert reply.headers["X-Content-Type-Options"] == "nosniff"


def test_files_stay_within_their_workspace_and_its_roles(circus):
    saved, outsider = circus.save(reader()), outsider_to(circus)
    file = upload(circus, saved, "pay.csv", b"name,pay\nAda,1\n")
    askers = (member_of(circus, "viewer"), outsider, Client(circus.url, "wrong"))
    assert [fetch(asker, file).status for asker in askers] == [200, 404, 401]
    assert [send_file(asker, saved, "a.csv", b"a")[0] for asker in askers] == [403, 404, 401]
    operator = member_of(circus, "operator")
    assert [send_file(operator, saved, "a.csv", b"a", sample=sample)[0] for sample in (False, True)] == [201, 403]
    assert "is not in this workspace" in outsider.run(reader(), {"file": file})["message"]


def test_a_file_stays_while_any_run_has_it(circus):
    first, second = circus.publish(reader()), circus.publish(flow("start > end"))
    file = upload(circus, first, "in.csv", b"a\n1\n")
    circus.run(first, {"file": file})
    circus.run(second, {"deep": [{"file": file}]})
    delete(circus, first)
    assert download(circus, file) == b"a\n1\n"
    delete(circus, second)
    assert fetch(circus, file).status == 404


def test_a_parent_keeps_what_its_child_made(circus):
    child = circus.publish(flow("start > write > end", write=WRITE))
    parent = circus.publish(flow("start > child:success > end", child=sub_flow(child)))
    run = circus.run(parent, ROWS)
    circus.expect(200, "PUT", f"flows/{parent['id']}/", circus.get(f"flows/{parent['id']}/") | flow("start > end"))
    circus.expect(200, "POST", f"flows/{parent['id']}/publish/")
    delete(circus, child)
    assert b"00417" in download(circus, run["output"]["output"]["file"])


def test_a_retry_reads_the_same_upload(circus):
    published = circus.publish(flow("start > read > end", read=READ, end=terminate("{{ payload[0].id }}")))
    run = circus.run(published, {"file": upload(circus, published, "in.csv", b"id\n00417\n")})
    assert circus.retry(run)["message"] == "00417"


def test_a_sample_is_previewed_and_stays_with_its_flow(circus):
    saved = circus.save(reader())
    sample = upload(circus, saved, "in.csv", b"id;price\n00417;1,50\n", sample=True)
    saved["nodes"][0]["config"]["fields"][0]["example"] = sample
    circus.expect(200, "PUT", f"flows/{saved['id']}/", saved)
    assert circus.expect(200, "POST", f"flows/{saved['id']}/preview/output/", {"nodeId": "read"})["payload"] == ROWS
    delete(circus, saved)
    assert fetch(circus, sample).status == 404


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(circus):
    headers = {"Content-Type": "multipart/form-data; boundary=edge", "Content-Length": str(201 << 20)}
    reply = circus.expect(413, "POST", f"flows/{circus.save(reader())['id']}/files/", b"", headers)
    assert "200 MiB" in reply["detail"]


def packed_too_tightly():
    file = BytesIO(workbook([["a"], [1]]))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, archive.open("xl/x", "w") as big:
        for _ in range(257):
            big.write(bytes(1 << 20))
    return file.getvalue()


def with_a_stray_cell(address):
    return lambda: workbook([["a"], [1]], lambda sheet: sheet.__setitem__(address, "x"))


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (packed_too_tightly, "unpacks to 257 MiB"),
        (with_a_stray_cell("XFD1048576"), "delete stray cells"),
        (with_a_stray_cell("K1000000"), "delete stray cells"),
        (lambda: b"n" * 1000 + b"\n1" * 500_000, "more than 32 MiB"),
        (lambda: workbook([["a"], [1]])[:-300], "damaged"),
    ],
)
def test_a_table_past_the_limits_fails_its_step_with_the_reason(circus, make, reason):
    published = circus.publish(flow("start > read:error > end", read=READ, end=stop(output="{{ error.message }}")))
    assert reason in circus.run(published, {"file": upload(circus, published, "big", make())})["output"]
