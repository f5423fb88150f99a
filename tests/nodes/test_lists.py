import pytest

from tests.support.flows import flow, node, stop

SALES = [
    {"region": "North", "amount": 19.99, "day": "2030-03-01"},
    {"region": "south", "amount": None, "day": "2030-01-15"},
    {"region": "North", "amount": "0.30", "day": "2029-12-31T23:00"},
]


@pytest.fixture
def through(circus):
    """What the node sends, or its error."""

    def run(kind, given, **config):
        step = node(kind, **{"items": "{{ payload }}", **config})
        file = flow("start > step > end; step:error > failed", step=step, failed=stop("failure", output="{{ error }}"))
        return circus.run(file, given)["output"]

    return run


def total(op, field="amount"):
    return {"name": op, "op": op, "field": field}


def test_filter_keeps_the_rows_that_match(through):
    rules = [
        {"left": "{{ item.amount }}", "op": "is_empty"},
        {"left": "{{ item.day }}", "op": "<", "right": "2030-01-01"},
    ]
    assert through("FILTER", SALES, rules=rules, match="any") == SALES[1:]
    assert through("FILTER", SALES, rules=rules) == []


def test_map_rows_sets_fields_in_every_row(through):
    fields = {"sum.cents": "{{ item.n * 100 }}"}
    assert through("MAP_ROWS", [{"n": 19.99}], fields=fields) == [{"n": 19.99, "sum": {"cents": 1999}}]
    assert through("MAP_ROWS", ["a", "b"], fields={"name": "{{ item }}"}) == [{"name": "a"}, {"name": "b"}]


def test_map_rows_can_mark_some_rows_and_leave_the_rest(through):
    only = {"rules": [{"left": "{{ item.n }}", "op": "<=", "right": 0}]}
    marked = through("MAP_ROWS", [{"n": 1}, {"n": -4}], fields={"why": "{{ item.n }} is too low"}, only=only)
    assert marked == [{"n": 1}, {"n": -4, "why": "-4 is too low"}]


def test_rows_that_share_a_large_value_cannot_grow_past_the_limit(through):
    given = {"rows": [0] * 40, "text": "x" * 1_000_000}
    assert (
        through("MAP_ROWS", given, items="{{ payload.rows }}", fields={"a": "{{ payload.text }}"})["code"]
        == "TOO_LARGE"
    )


def test_summarize_is_exact_and_leaves_out_empty_cells(through):
    totals = [
        total("sum"),
        total("average"),
        total("count"),
        total("min", "day"),
        total("max"),
        {"name": "rows", "op": "count"},
    ]
    assert through("SUMMARIZE", SALES, totals=totals) == {
        "sum": 20.29, "average": 10.145, "count": 2, "min": "2029-12-31T23:00", "max": 19.99, "rows": 3,
    }  # fmt: skip
    assert through("SUMMARIZE", [], totals=totals[:3]) == {"sum": 0, "average": None, "count": 0}


@pytest.mark.parametrize("group_by", ["region", "{{ item.region }}", "{{ 'reg' ~ 'ion' }}"])
def test_a_group_is_named_by_a_field_or_a_formula_and_can_keep_its_rows(through, group_by):
    assert through("SUMMARIZE", SALES, totals=[total("sum")], groupBy=group_by, rowsInto="rows") == [
        {"region": "North", "sum": 20.29, "rows": SALES[::2]},
        {"region": "south", "sum": 0, "rows": SALES[1:2]},
    ]


def test_the_smallest_of_words_fails_without_comparing_a_word_with_itself(through):
    error = through("SUMMARIZE", SALES, totals=[total("min", "region")])
    assert "“North” is neither a number nor a date, so it cannot be put in order" in error["message"]


def test_codes_that_differ_by_their_zeros_are_different_groups(through):
    rows = [{"c": {"id": code}} for code in ("007", 7, "7", 7.0)]
    grouped = through("SUMMARIZE", rows, totals=[{"name": "n", "op": "count"}], groupBy="c.id")
    assert grouped == [{"c.id": "007", "n": 1}, {"c.id": 7, "n": 3}]


@pytest.mark.parametrize(
    ("kind", "config"),
    [
        ("FILTER", {"rules": [{"left": "{{ item.n }}", "op": ">", "right": 0}]}),
        ("MAP_ROWS", {"fields": {"twice": "{{ item.n * 2 }}"}}),
        ("SUMMARIZE", {"totals": [total("sum", "n")], "groupBy": "group"}),
        ("SUMMARIZE", {"totals": [total("max", "n")], "groupBy": "group"}),
    ],
)
def test_an_error_names_the_very_row_and_value(through, kind, config):
    error = through(kind, [{"group": "a", "n": 1}, {"group": "b", "n": 2}, {"group": "b", "n": "lots"}], **config)
    assert (error["row"], error["value"]) == (3, "lots")
    assert "in row 3, “lots”" in error["message"]


def test_a_missing_field_names_its_row_and_the_nearest_field(through):
    error = through("SORT", [{"amount": 1}, {"Amount": 2}], by=[{"field": "amount"}])
    assert "in row 2, there is no field “amount”; the nearest is “Amount”" in error["message"]


def test_sort_goes_by_value_and_puts_empty_cells_last(through):
    rows = [{"n": n, "name": name} for n, name in [(None, "a"), ("9", "b"), (10, "D"), (10, "c")]]
    by = [{"field": "n", "order": "falling"}, {"field": "name"}]
    assert [row["name"] for row in through("SORT", rows, by=by)] == ["c", "D", "b", "a"]


@pytest.mark.parametrize(
    ("count", "end", "kept"), [(2, "first", [1, 2]), (2, "last", [2, 3]), (0, "last", []), (4, "last", [1, 2, 3])]
)
def test_limit(through, count, end, kept):
    assert through("LIMIT", [1, 2, 3], count=count, end=end) == kept


def test_remove_duplicates_keeps_the_first(through):
    rows = [{"mail": "A@x", "n": 1}, {"n": 1, "mail": "A@x"}, {"mail": " a@x", "n": 2}]
    assert through("REMOVE_DUPLICATES", rows) == rows[::2]
    assert through("REMOVE_DUPLICATES", rows, fields=[{"field": "mail"}], ignoreCase=True) == rows[:1]


@pytest.fixture
def match(through):
    def run(rows, others, **config):
        lists = {"items": "{{ payload.rows }}", "other": "{{ payload.others }}"}
        return through("MATCH_LISTS", {"rows": rows, "others": others}, key="id", **lists, **config)

    return run


def test_matching_overwrites_nothing_and_empty_keys_match_nothing(match):
    rows, others = [{"id": 7, "price": 1}, {"id": None, "price": 2}], [{"id": "7", "price": 3}, {"id": None}]
    assert match(rows, others) == [{"id": 7, "price": 1, "other_price": 3}]
    assert match(rows, others, keep="unmatched") == rows[1:]


def test_a_row_without_a_match_can_show_zero_even_if_the_other_list_is_empty(match):
    rows, config = [{"id": "N"}, {"id": "S"}], {"keep": "all", "otherwise": {"total": 0}, "otherKey": "region"}
    assert match(rows, [{"region": "N", "total": 5}], **config, flagInto="sold") == [
        {"id": "N", "region": "N", "total": 5, "sold": True},
        {"id": "S", "region": None, "total": 0, "sold": False},
    ]
    assert match(rows, [], **config) == [{"id": "N", "total": 0}, {"id": "S", "total": 0}]


def test_several_matches_give_several_rows_the_first_or_an_error(match):
    rows, others = [{"id": 1}], [{"id": 1, "n": 1}, {"id": 1, "n": 2}]
    assert match(rows, others) == others
    assert match(rows, others, ifSeveral="first") == others[:1]
    assert "in row 1, “1” matches 2 rows" in match(rows, others, ifSeveral="fail")["message"]
    assert match(rows * 5000, others * 5000)["code"] == "TOO_LARGE"


def test_a_field_picked_from_the_first_item_is_told_from_that_of_each_row(through):
    error = through("SUMMARIZE", SALES, groupBy="{{ payload[0].region }}")
    assert "“North” is what one row holds" in error["message"]


def test_rows_with_nothing_in_the_compared_field_are_duplicates_only_if_wholly_alike(through):
    rows = [{"mail": None, "name": "Ada"}, {"mail": "", "name": "Bo"}, {"mail": None, "name": "Cy"}]
    assert through("REMOVE_DUPLICATES", [*rows, rows[0]], fields=[{"field": "mail"}]) == rows


@pytest.mark.parametrize("name", ["Price incl. VAT", "No.1"])
def test_a_column_with_a_dot_in_its_name_is_changed_and_not_split(through, name):
    assert through("MAP_ROWS", [{name: 2}], fields={name: 4}) == [{name: 4}]


def test_a_stand_in_for_the_other_lists_field_leaves_the_rows_own_alone(through):
    config = {"key": "k", "other": [{"k": 1, "t": 9}], "keep": "all", "otherwise": {"t": 0}}
    assert through("MATCH_LISTS", [{"k": 2, "t": 6}], **config) == [{"k": 2, "t": 6, "other_t": 0}]


def test_accented_letters_sort_with_their_plain_ones(through):
    rows = through("SORT", [{"n": n} for n in ("Zoe", "Émile", "bob", "Ärger", "Axel")], by=[{"field": "n"}])
    assert [row["n"] for row in rows] == ["Ärger", "Axel", "bob", "Émile", "Zoe"]


def test_ordering_an_empty_cell_says_how_to_get_past_it(through):
    error = through("FILTER", SALES, rules=[{"left": "{{ item.amount }}", "op": ">", "right": 1}])
    assert (error["row"], "“is not empty”" in error["message"]) == (2, True)
