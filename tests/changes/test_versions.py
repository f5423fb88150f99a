from tests.support.flows import flow, get, node, notify, set_, start, stop, when
from tests.support.people import member_of, outsider_to


def changes(person, saved, key="draft", query=""):
    return person.get(f"flows/{saved['id']}/versions/{key}/changes/{query}")["changes"]


def settings_changed(circus, save, before, after):
    saved = circus.publish(flow("start > step", step=before))
    save(saved, flow("start > step", step=after))
    return [tuple(setting.values()) for change in changes(circus, saved) for setting in change["settings"]]


def saying(message):
    return flow("start > end", end=stop(message=message))


def test_each_change_is_told_in_words_with_who_made_it(circus, save):
    colleague = member_of(circus, "editor")
    ends = {"big": stop(message="Large"), "small": stop(message="Small")}
    routes = "start > check:yes > big; check:no > "
    saved = circus.publish(flow(routes + "small", check=when("{{ payload.total }}", ">", 100), **ends))
    stricter = when("{{ payload.total }}", ">=", 250)
    save(saved, flow(routes + "small", check=stricter, **ends), colleague)
    save(saved, flow(routes + "end", {"maxCost": 9}, check=stricter, big=ends["big"]))

    told = changes(member_of(circus, "viewer"), saved)

    assert [(each["kind"], each["title"], each["by"]) for each in told] == [
        ("changed", "Flow settings", [circus.email]),
        ("changed", "check", [colleague.email]),
        ("added", "end", [circus.email]),
        ("removed", "small", [circus.email]),
        ("added", "Wire from “check” (No) to “end”", [circus.email]),
        ("removed", "Wire from “check” (No) to “small”", [circus.email]),
    ]
    assert told[0]["settings"] == [{"label": "Cost limit", "before": "5", "after": "9"}]
    assert told[1]["settings"] == [
        {"label": "Conditions", "before": "total is over 100", "after": "total is at least 250"}
    ]
    circus.expect(200, "POST", f"flows/{saved['id']}/publish/", {"note": "Fewer alerts"})
    assert changes(circus, saved, "2") == told
    assert changes(circus, saved) == []
    latest, first = circus.get(f"flows/{saved['id']}/versions/")["results"]
    assert (latest["number"], latest["note"], latest["author"], first["number"]) == (2, "Fewer alerts", circus.email, 1)


def test_a_changed_secret_is_named_but_not_shown(circus, save):
    hooks = notify("https://chat.example/first-secret"), notify("https://chat.example/second-secret")
    assert settings_changed(circus, save, *hooks) == [("Webhook address", "a hidden value", "another hidden value")]
    signed = get("https://shop.example/", headers={"Authorization": "Bearer abcdefghijkl"})
    assert settings_changed(circus, save, get("https://shop.example/"), signed) == [
        ("Headers › Authorization", None, "a hidden value")
    ]


def test_a_change_that_words_would_hide_is_shown_as_typed(circus, save):
    euros, pounds = "{{ payload.net | money('EUR') }}", "{{ payload.net | money('GBP') }}"
    assert settings_changed(circus, save, set_(net=euros), set_(net=pounds))[0][1:] == (euros, pounds)
    ((_, was, now),) = settings_changed(circus, save, set_(text="x" * 5000 + "old"), set_(text="x" * 5000 + "new"))
    assert (was[-3:], now[-3:]) == ("old", "new")


def test_a_row_put_in_is_one_change_and_moving_a_node_is_none(circus, save):
    saved = circus.publish(flow("start > end", start=start(fields=[{"name": "b"}, {"name": "c"}])))
    fields = [{"name": "a"}, {"name": "b"}, {"name": "c", "required": False}]
    moved = stop(message="Done") | {"position": [500, 80]}
    save(saved, flow("start > end", start=start(fields=fields), end=moved))
    (change,) = changes(circus, saved)
    assert change["settings"] == [{"label": "Input fields, row 1 › Name", "before": None, "after": "a"}]


def test_the_order_of_branches_is_a_change_and_a_broken_draft_can_be_compared(circus, save):
    saved = circus.publish(flow("start > a; start > b", a=stop(), b=stop("cancelled")))
    save(saved, flow("start > b; start > a", a=stop(), b=stop("cancelled")))
    assert changes(circus, saved)[0]["settings"] == [{"label": "Order of its wires", "before": "a, b", "after": "b, a"}]
    broken = {"a": node("IF", rules=[7, {"op": [], "left": "{{ ("}], odd={"x": 1}), "b": {"type": "?", "config": [1]}}
    save(saved, flow("start > a:nowhere > b", ["not settings"], **broken))
    assert {"a", "b"} <= {change["title"] for change in changes(circus, saved)}


def test_restoring_publishes_the_old_version_anew_and_sets_unpublished_work_aside(circus, save):
    saved = circus.publish(saying("First"))
    circus.publish(saying("Second"), saved)
    save(saved, saying("Half done") | {"name": "Renamed"})
    path = f"flows/{saved['id']}/"

    assert circus.expect(200, "POST", f"{path}versions/1/restore/", {"publish": True})["version"] == 3

    assert circus.run(saved)["message"] == "First"
    assert (circus.get(path)["name"], circus.get(path)["unpublishedChanges"]) == ("Renamed", False)
    third, aside, *_ = circus.get(f"{path}versions/")["results"]
    assert (third["note"], aside["note"]) == ("Restored version 1", "Set aside when version 1 was restored")
    circus.expect(200, "POST", f"{path}versions/{aside['key']}/restore/")
    assert circus.get(path)["nodes"][1]["config"]["message"] == "Half done"
    assert circus.run(saved)["message"] == "First"


def test_a_draft_that_changed_after_it_was_looked_at_is_not_published(circus, save):
    saved = circus.publish(saying("First"))
    seen = save(saved, saying("Seen"))
    save(saved, saying("Unseen"), member_of(circus, "editor"))
    circus.expect(409, "POST", f"flows/{saved['id']}/publish/", {"revision": seen["revision"]})
    assert circus.run(saved)["message"] == "First"


def test_only_editors_restore_and_only_versions_of_that_flow(circus):
    path = f"flows/{circus.publish(saying('First'))['id']}/versions/"
    member_of(circus, "operator").expect(403, "POST", f"{path}1/restore/")
    outsider_to(circus).expect(404, "GET", f"{path}1/changes/")
    for key in ("2", "aside-1", "9" * 30, "latest"):
        circus.expect(404, "POST", f"{path}{key}/restore/")
