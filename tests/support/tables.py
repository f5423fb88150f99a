"""Tables through the API, with rows by the names of their columns."""


def make_table(circus, columns, rows=(), name="Things"):
    """`columns` gives each name its type. Returns the table's id."""
    listed = [{"name": column, "type": kind} for column, kind in columns.items()]
    cells = [[row.get(column) for column in columns] for row in rows]
    return circus.expect(201, "POST", "tables/", {"name": name, "columns": listed, "rows": cells})["id"]


def slots_of(circus, table_id):
    return {column["name"]: str(column["id"]) for column in circus.get(f"tables/{table_id}/")["columns"]}


def add_rows(circus, table_id, rows):
    slots = slots_of(circus, table_id)
    added = [{slots[name]: value for name, value in row.items()} for row in rows]
    return circus.expect(200, "POST", f"tables/{table_id}/rows/", {"add": added})["rows"]


def rows_of(circus, table_id):
    slots, rows = slots_of(circus, table_id), circus.get(f"tables/{table_id}/rows/?limit=100000")["results"]
    return [{name: row["cells"].get(slot) for name, slot in slots.items()} for row in rows]


def rename(circus, table_id, name, new_name):
    circus.expect(200, "PUT", f"tables/{table_id}/columns/{slots_of(circus, table_id)[name]}/", {"name": new_name})
