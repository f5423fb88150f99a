from tests.support.flows import flow


def test_a_date_comes_before_another_and_is_not_under_it(panel):
    rule = {"left": "2030-01-31", "op": "<", "right": "2030-02-01"}
    assert panel(flow("start > end"), "end").ask("rule", rule=rule)["words"] == "2030-01-31 is before 2030-02-01?"
