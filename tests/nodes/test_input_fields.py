import pytest

from runtime.nodes.start import Start

GROUP = {"name": "a", "type": "object", "members": ["mail", "address.city"]}
AS_GIVEN = {"name": "a", "type": "number", "converts": False, "fills": False}


@pytest.mark.parametrize(
    ("field", "given", "accepted"),
    [
        (GROUP, {}, {"a": {"mail": None, "address": {"city": None}}}),
        (GROUP, {"a": {"mail": "m", "x": 1}}, {"a": {"mail": "m", "x": 1, "address": {"city": None}}}),
        (GROUP, {"a": {"address": "Mill Lane"}}, {"a": {"mail": None, "address": "Mill Lane"}}),
        ({"name": "a", "converts": False}, {}, {"a": None}),
        ({"name": "a", "converts": False}, {"a": [5]}, {"a": [5]}),
        (AS_GIVEN, {"a": " "}, {"a": " "}),
        (AS_GIVEN, {}, {}),
        (AS_GIVEN, [1], [1]),
        ({"name": "a", "type": "date"}, {"a": "31.12.2026"}, {"a": "2026-12-31"}),
    ],
)
def test_a_field_is_converted_and_filled_in_as_it_is_declared(field, given, accepted):
    assert Start(fields=[field]).accept(given) == accepted
