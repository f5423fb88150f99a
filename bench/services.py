"""A generated OpenAPI description of several megabytes: adding it, and what the editor then asks for.

Run `.venv/bin/python -m bench.services` on a machine that is otherwise idle.
"""

import json
from contextlib import closing
from statistics import median

import yaml

from bench._growth import timed
from tests.support.flows import flow, node
from tests.support.installation import Installation
from tests.support.services import Admin

THINGS = 1000
REPEATS = 20
SENTENCE = "What the service keeps about it, and how that changes when it is saved again. "


def description():
    schemas, paths = {}, {}
    for number in range(THINGS):
        fields = {f"field{n}": {"type": "string", "description": SENTENCE * 2} for n in range(20)}
        schemas[f"T{number}"] = {
            "properties": fields | {"next": {"$ref": f"#/components/schemas/T{(number + 1) % THINGS}"}}
        }
        paths[f"/things{number}/{{id}}"] = {
            method: {
                "summary": f"{verb} thing {number}",
                "description": SENTENCE * 3,
                "requestBody": {
                    "content": {"application/json": {"schema": {"$ref": f"#/components/schemas/T{number}"}}}
                },
                "responses": {
                    "200": {"content": {"application/json": {"schema": {"$ref": f"#/components/schemas/T{number}"}}}}
                },
            }
            for method, verb in {"get": "Read", "post": "Copy", "put": "Replace", "delete": "Remove"}.items()
        }
    return {
        "openapi": "3.0.3",
        "servers": [{"url": "https://big.example"}],
        "paths": paths,
        "components": {"schemas": schemas},
    }


def report(what, work):
    print(f"{what}: {median(timed(work) for _ in range(REPEATS)):.1f} ms")


def main():
    document = description()
    files = {"JSON": json.dumps(document).encode(), "YAML": yaml.dump(document, Dumper=yaml.CSafeDumper).encode()}
    with closing(Installation("redis")) as circus:
        admin, catalog = Admin(circus), circus.get("catalog/")
        for name, data in files.items():
            taken = timed(lambda: admin.add(name, data)) / 1000  # noqa: B023
            print(f"Adding {len(data) / 1e6:.1f} MB of {name}, {4 * THINGS:,} operations: {taken:.1f} s")
        assert circus.get("catalog/") == catalog
        assert [each["operations"] for each in circus.get("services/")["results"][-2:]] == [4 * THINGS] * 2
        report("The palette's services", lambda: circus.get("services/"))
        report("A search that few match", lambda: circus.get("services/operations/?search=replace+thing+734"))
        report("A search that all match", lambda: circus.get("services/operations/?search=thing"))
        types = [each["type"] for each in circus.get("services/operations/?search=copy")["results"]]
        unseen = iter(types)
        report("A form, the first time", lambda: circus.get(f"services/operations/{next(unseen)}/"))
        nodes = {f"n{n}": node(each, id="1", address="https://big.example") for n, each in enumerate(types)}
        saved = circus.save(flow(f"start > {' > '.join(nodes)} > end", **nodes))
        report(f"Opening a flow of {len(types)} different operations", lambda: circus.get(f"flows/{saved['id']}/"))


if __name__ == "__main__":
    main()
