"""The grid, by keyboard and clipboard."""

from playwright.sync_api import expect

from tests.browser.editing import Editor
from tests.support.flows import flow, node, start
from tests.support.tables import add_rows, make_table, rows_of, slots_of
from tests.support.waiting import until


def cell(page, text):
    return page.get_by_role("gridcell", name=text, exact=True)


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+V")


def test_a_table_is_made_by_pasting_then_typed_into_pasted_over_and_reshaped(sign_in, circus, axe):
    page = sign_in(permissions=["clipboard-read", "clipboard-write"])
    page.goto("/tables/")
    page.get_by_role("button", name="New table").click()
    page.get_by_role("textbox", name="Name").fill("Customers")
    page.get_by_label("Or paste from a spreadsheet").fill('Code\tTown\n00417\t"Bad\nTölz"\n')
    page.get_by_role("button", name="Make the table").click()
    expect(cell(page, "00417")).to_be_visible()
    table, first = page.url.split("/")[-2], {"Code": "00417", "Town": "Bad\nTölz"}

    page.get_by_role("button", name="Add row").click()
    for text in ("007", "Bonn", "12345678901234567890", "Ulm"):
        page.keyboard.type(text)
        page.keyboard.press("Tab")
    typed = [first, {"Code": "007", "Town": "Bonn"}, {"Code": "12345678901234567890", "Town": "Ulm"}]
    until(lambda: rows_of(circus, table) == typed)
    expect(page.get_by_role("status")).to_have_text("3 rows")
    axe(page)

    cell(page, "Ulm").click()
    paste(page, "Kiel\r\nJena\r\n")
    expect(page.get_by_role("status")).to_have_text("4 rows")
    assert [row["Town"] for row in rows_of(circus, table)[2:]] == ["Kiel", "Jena"]
    page.keyboard.press("ControlOrMeta+Z")
    until(lambda: rows_of(circus, table) == typed)

    page.get_by_role("checkbox", name="Choose row 2").check()
    page.get_by_role("button", name="Delete 1 row").click()
    page.get_by_role("button", name="Delete", exact=True).click()
    page.get_by_role("button", name="Town").click()
    page.get_by_role("menuitem", name="Rename").click()
    page.get_by_role("textbox", name="Name").fill("City")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="City")).to_be_visible()
    assert [row["City"] for row in rows_of(circus, table)] == ["Bad\nTölz", "Ulm"]


def test_pasted_columns_get_a_type_only_where_it_loses_nothing(page, circus):
    page.goto("/tables/")
    page.get_by_role("button", name="New table").click()
    page.get_by_role("textbox", name="Name").fill("Typed")
    lines = ["Code\tPrice\tSum\tDue\tOdd\tPaid", "1\t9.5\t1.200\t2030-01-31\t2030-02-30\tYes", "007\t-4\t5\t\t\tno"]
    page.get_by_label("Or paste from a spreadsheet").fill("\n".join(lines))
    page.get_by_role("button", name="Make the table").click()
    expect(cell(page, "007")).to_be_visible()
    columns = circus.get(f"tables/{page.url.split('/')[-2]}/")["columns"]
    assert [column["type"] for column in columns] == ["text", "number", "text", "date", "text", "boolean"]


def test_when_two_people_edit_one_cell_the_later_sees_both_values(sign_in, circus, axe):
    table = make_table(circus, {"Town": "text"}, [{"Town": "Bonn"}])
    (row,) = circus.get(f"tables/{table}/rows/")["results"]
    page = sign_in(dark=True)
    page.goto(f"/tables/{table}/")
    cell(page, "Bonn").click()
    page.get_by_label("Town, row 1").fill("Mine")
    theirs = {"id": row["id"], "was": row["cells"], "cells": {slots_of(circus, table)["Town"]: "Theirs"}}
    circus.expect(200, "POST", f"tables/{table}/rows/", {"edit": [theirs]})
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text(
        "“Theirs” meanwhile, so your change was not saved. You typed “Mine”."
    )
    expect(cell(page, "Theirs")).to_be_visible()
    axe(page)
    page.get_by_role("button", name="Edit it again").click()
    page.keyboard.press("Enter")
    until(lambda: rows_of(circus, table) == [{"Town": "Mine"}])


def test_typing_stays_in_its_row_while_other_rows_come_and_go(sign_in, circus):
    first = [{"Name": name, "Town": "Bonn", "Paid": None} for name in ("Ann", "Bob", "Cy")]
    table = make_table(circus, {"Name": "text", "Town": "text", "Paid": "number"}, first)
    page, path = sign_in(permissions=["clipboard-read", "clipboard-write"]), f"tables/{table}/rows/"

    def type_on(*texts):
        for text in texts:
            page.keyboard.type(text)
            page.keyboard.press("Tab")

    def shows(count):
        expect(page.get_by_role("status")).to_have_text(count)

    page.goto(f"/tables/{table}/")
    shows("3 rows")
    page.get_by_role("button", name="Add row").click()
    page.keyboard.type("Di")
    add_rows(circus, table, [{"Name": "Flow", "Town": "Kiel"}])
    shows("4 rows")
    type_on("na", "Ulm", "5,50")
    shows("5 rows")

    cell(page, "Bob").click()
    page.keyboard.type("Bo")
    circus.expect(200, "POST", path, {"remove": circus.get(path)["results"][:1]})
    shows("4 rows")
    type_on("ris", "Jena")
    shows("4 rows")
    paste(page, "Name\tTwon\nEve\tHof")
    expect(page.get_by_role("alert")).to_contain_text("there is no column “Twon”")

    page.goto(f"/tables/{table}/?search=i")
    cell(page, "Boris").click()
    page.keyboard.press("ControlOrMeta+A")
    type_on("Bob")
    shows("2 rows")
    type_on("Gera")
    until(lambda: rows_of(circus, table)[0]["Town"] == "Gera")
    assert [list(row.values()) for row in rows_of(circus, table)] == [
        ["Bob", "Gera", None],
        ["Cy", "Bonn", None],
        ["Flow", "Kiel", None],
        ["Dina", "Ulm", 5.5],
    ]


def test_a_step_makes_its_table_from_the_fields_that_reach_it(page, circus, axe):
    begin = start(fields=[{"name": "email", "example": "ada@example.com"}])
    editor = Editor(page).open(circus.save(flow("start > add > end", start=begin, add=node("ADD_ROWS")))["id"])
    editor.card("add").dblclick()
    expect(editor.dialog).to_contain_text("ada@example.com")
    editor.button("New table").click()
    page.get_by_role("dialog", name="New table").get_by_role("textbox", name="Name").fill("Leads")
    editor.button("Make the table").click()
    page.get_by_label("Skip a row that is already there").select_option("email")
    axe(page)
    editor.close_settings()
    until(lambda: editor.stored()["problems"] == [] and editor.stored()["nodes"][1]["config"].get("key") == "email")
