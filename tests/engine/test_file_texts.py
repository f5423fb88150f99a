import pytest

from runtime.engine.errors import StepError
from runtime.engine.file_texts import check_is_text, from_storable, to_storable
from runtime.engine.values import FileText, dump_json, load_json

PDF = FileText("%PDF\ufffd", b"%PDF\xe2")


def test_a_reply_keeps_its_bytes_through_storage_and_lookalikes_stay_as_they_are():
    lookalike = {"$text": "a", "$bytes": 7}
    back = from_storable(load_json(dump_json(to_storable({"files": [PDF], "other": lookalike}))))
    assert (back, back["files"][0].data) == ({"files": [PDF], "other": lookalike}, PDF.data)


def test_a_place_for_text_takes_a_reply_only_if_its_text_is_all_that_it_holds():
    check_is_text([FileText("Zoë", b"Zo\xeb")])
    with pytest.raises(StepError, match="as a file named"):
        check_is_text([{"scan": PDF}])
