from runtime.carrying.backlog import MAX_BYTES_OF_A_FLOW, MAX_RUNS_OF_A_FLOW, Backlog


def offers(*run_ids):
    return [(run_id, "flow") for run_id in run_ids]


def test_a_run_that_wakes_goes_before_newer_ones_and_is_chosen_once():
    backlog = Backlog()
    backlog.note_input("flow", 10)
    backlog.add([("5", "flow"), ("6", "flow"), ("1", "flow"), ("5", "flow")])
    assert [backlog.choose(2, {}), backlog.choose(2, {}), bool(backlog)] == [offers("1", "5"), offers("6"), False]


def test_a_full_worker_still_takes_another_flows_first_run():
    backlog = Backlog()
    backlog.note_input("busy", 10)
    backlog.note_input("quiet", 10)
    backlog.add([("1", "busy"), ("2", "quiet"), ("3", "quiet")])
    assert backlog.choose(0, {"busy": 7}) == [("2", "quiet")]
    assert backlog.choose(5, {"busy": MAX_RUNS_OF_A_FLOW, "quiet": 1}) == [("3", "quiet")]


def test_few_runs_with_large_inputs_are_carried_at_once():
    backlog = Backlog()
    backlog.add([(str(number), "flow") for number in range(9)])
    assert backlog.choose(9, {}) == offers("0")
    backlog.note_input("flow", MAX_BYTES_OF_A_FLOW // 3)
    assert backlog.choose(9, {"flow": 1}) == offers("1", "2")


def test_a_long_backlog_holds_no_inputs_and_a_second_offer_replaces_a_ticket():
    backlog = Backlog()
    backlog.note_input("flow", 10)
    backlog.add([(f"{number:04}", "flow", "input") for number in range(2000)] + offers("0001"))
    first, *_, last = (backlog.choose(MAX_RUNS_OF_A_FLOW, {}) for _ in range(4))
    assert first[:2] == [("0000", "flow", "input"), ("0001", "flow")]
    assert {len(offered) for offered in last} == {2}
