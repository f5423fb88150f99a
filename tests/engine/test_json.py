import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from runtime.engine.scales import Scales
from runtime.engine.values import BadJson, dump_json, load_json, parse_json, tidied_json

PIECES = [
    *(bytes([sign]) for sign in b'[]{}",: \n\t\x00\x7f\xff-+.eE019a'),
    *(b"true", b"null", b"NaN", b'"a"', b'"a":', "é".encode(), b"\xed\xa0\x80", b"\xef\xbb\xbf"),
    *(b"\\u0024", b"\\ud800", b"\\/", b"\\", b"n", b"9" * 17, b"9" * 4400, b"[" * 101, b"]" * 101),
]
NEARLY_JSON = st.tuples(
    st.sampled_from([b"%s", b"[%s]", b'"%s"', b'{"a": %s}', b"[1%s]", b"[1e%s]"]),
    st.lists(st.sampled_from(PIECES), max_size=4).map(b"".join),
).map(lambda parts: parts[0] % parts[1])


def outcome(read, data):
    try:
        return dump_json(read(data))
    except BadJson:
        return "refused"


@settings(max_examples=600)
@given(NEARLY_JSON)
@example(b"[1e99999999999999999]")
@example(b"[1e9999999999999999999]")
@example(b"9" * 4400 + b"e0")
@example(b"[" * 100_000)
def test_json_that_is_tidied_unread_is_refused_or_read_exactly_as_if_it_had_been_parsed(data):
    assert outcome(lambda given: load_json(tidied_json(given)), data) == outcome(parse_json, data)


def test_tidied_json_has_the_one_spelling_that_search_and_file_references_rely_on():
    assert tidied_json(b'\xef\xbb\xbf{ "a b": [1, 2.50],\n "c": null }') == b'{"a b":[1,2.50],"c":null}'
    assert tidied_json(b'{"\\u0024file": "a\\/\\u00e9"}') == '{"$file":"a/é"}'.encode()


@pytest.mark.parametrize("may_share", [True, False])
@pytest.mark.parametrize("count", [1, 64, 65, 200])
def test_a_list_weighed_in_parts_weighs_what_its_json_does(count, may_share):
    rows, scales = [{"n": number, "text": "x" * 300} for number in range(count)], Scales()
    scales.check_rows(rows, may_share=may_share)
    assert scales.find(rows).size_bytes == len(dump_json(rows))
