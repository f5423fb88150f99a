"""Every page, or a failure. The service is a list of replies, given in turn."""

import pytest
from yarl import URL

from runtime.engine.errors import StepError
from runtime.outgoing.paging import Paging

NUMBER, CURSOR = {"by": "number"}, {"by": "cursor", "nextField": "next"}


def refusal(status, body=""):
    return StepError(str(status), "HTTP_ERROR", status=status, body=body)


def fetched(paging, replies, headers=(), query=""):
    """The rows, and the query of each request."""
    asked = []

    def get_page(address, page):
        asked.append(address.query_string)
        yield
        if isinstance(body := replies[page - 1], StepError):
            raise body
        return {"status": 200, "headers": dict(headers), "body": body, "url": str(address)}

    steps = Paging.model_validate(paging).fetch(URL(f"https://shop.example/{query}"), get_page, lambda _: None)
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value["body"], asked


@pytest.mark.parametrize(
    ("paging", "replies", "headers"),
    [
        (NUMBER, [{"rows": [1, 2], "total": 3}, {"rows": [3], "total": 3}], {}),
        (NUMBER, [{"rows": [1, 2], "total": 2}, {"rows": [3], "total": 1}, {"rows": [], "total": 0}], {}),
        (NUMBER, [[1, 2, 3], refusal(400)], {"x-wp-total": "3"}),
        (NUMBER, [[1, 2], [3], refusal(400)], {}),
        (NUMBER, [[1, 2, 3], refusal(400, '{"code": "rest_post_invalid_page_number"}')], {}),
        (NUMBER, [{"rows": [1, 2, 3], "totalPages": 1}] * 2, {}),
        (CURSOR, [{"rows": [1, 2], "next": 17}, {"rows": [3], "next": 0}], {}),
        (CURSOR, [{"rows": [1, 2], "next": "17"}, {"rows": [3], "next": "0"}], {}),
        (CURSOR, [{"rows": [1, 2, 3], "next": "a"}, {"rows": [], "next": "a"}], {}),
        (CURSOR, [{"rows": [1, 2], "next": "a", "shop": {"has_more": False}}, {"rows": [3]}], {}),
        ({}, [{"rows": [1, 2, 3], "page": 1, "per_page": 50, "pages": 1, "next": None}], {}),
        (NUMBER, [{"rows": [1], "total": 2}, {"rows": [2], "total": 2}, {"rows": [3], "total": 2}, {"rows": []}], {}),
        (NUMBER, [*({"rows": [row], "total": 3} for row in (1, 2, 3)), refusal(500)], {}),
        (NUMBER, [{"rows": [row], "total": 3} for row in (1, 2, 3, 1)], {}),
        (NUMBER, [{"rows": [], "has_more": True}, {"rows": [1, 2, 3], "has_more": False}], {}),
        (NUMBER, [{"rows": [1, 2, 3]}, {"rows": [], "error": "Page is out of range"}], {}),
        ({}, [{"rows": [1, 2, 3], "total": 5900, "currency": "EUR"}], {}),
        ({}, [{"rows": [1, 2, 3], "book": {"pages": 320, "total": 59}}], {}),
        ({}, [{"rows": [1, 2, 3], "total": 59, "meta": {"total_count": 3}}], {}),
        ({"checkTotal": False}, [{"rows": [1, 2, 3], "total": 59}], {}),
    ],
)
def test_the_end_of_a_list_is_recognised(paging, replies, headers):
    rows, asked = fetched(paging, replies, headers)
    assert (rows, len(asked)) == ([1, 2, 3], len(replies))


@pytest.mark.parametrize(
    ("paging", "replies", "said"),
    [
        ({}, [{"rows": [1], "meta": {"total_count": 4}}], "tells of 3 more"),
        ({}, [{"rows": [1], "has_more": True}], "says that it has more"),
        ({}, [{"rows": [1], "pages": 3}], "“pages” tells of more"),
        ({}, [{"rows": [1], "nextPageToken": "a"}], "“nextPageToken” tells of more"),
        (NUMBER, [{"rows": [3], "total": 3}, {"rows": []}], "tells of 2 more"),
        (NUMBER, [{"rows": [], "total": 3}], "tells of 3 more"),
        (NUMBER, [{"rows": [1], "total": 9}, refusal(404)], "tells of 8 more"),
        (NUMBER, [[1], [2], refusal(400, "The result window is too large")], "400, on page 3"),
        (NUMBER, [{"rows": [1], "total_pages": 9}, {"rows": []}], "tells of 9 pages"),
        (NUMBER, [{"rows": [1]}, {"rows": [], "error": "Slow down"}], "“Slow down”, on page 2"),
        (CURSOR, [{"rows": [1], "next": "a"}, {"errors": [{"message": "Slow down"}]}], "“Slow down”, on page 2"),
        ({"by": "last_row"}, [[{"key": 1}]], "no field “id”"),
    ],
)
def test_a_list_that_is_not_whole_is_a_failure(paging, replies, said):
    with pytest.raises(StepError) as raised:
        fetched(paging, replies)
    assert said in raised.value.message


def test_the_last_rows_id_leads_to_the_next_page():
    replies = [{"data": [{"id": "a"}, {"id": "b"}], "has_more": True}, {"data": [{"id": "c"}], "has_more": False}]
    rows, asked = fetched({"by": "last_row"}, replies)
    assert (len(rows), asked) == (3, ["", "starting_after=b"])


def test_rows_that_the_request_passes_over_are_not_missed():
    replies = [{"rows": [4], "totalCount": 5}, {"rows": [5], "totalCount": 5}]
    assert fetched({"by": "offset"}, replies, query="?offset=3") == ([4, 5], ["offset=3", "offset=4"])


def test_a_total_that_adds_up_the_rows_is_no_count_of_them():
    rows = [{"id": 1, "amount": "12.50"}, {"id": 2, "amount": "7.50"}]
    assert fetched({}, [{"rows": rows, "total": 20}])[0] == rows
    with pytest.raises(StepError):
        fetched({}, [{"rows": rows, "total": 3}])
