import json
from collections import Counter

from aiohttp import web
from websockets.sync.client import connect

from tests.support.files import download, sheet_in, upload, workbook
from tests.support.gallery import from_template
from tests.support.tables import add_rows, rows_of

SKUS = [f"{number:05}" for number in range(5000)]
CHANGED = {sku: 10.99 + index for index, sku in enumerate(SKUS[7::500])}


def price_list():
    rows = [[sku, CHANGED.get(sku, 9.5)] for sku in SKUS]
    rows[10][1], rows[2500][0], rows[4998][1] = "ask Bo", "X-1", -4
    return workbook([["Prices from March"], [], ["SKU", "Price"], *rows])


def progress_of(circus, run):
    address = f"{circus.url.replace('http', 'ws')}/ws/runs/{run['id']}/?after=0"
    with connect(address, additional_headers={"Authorization": f"Bearer {circus.token}"}) as socket:
        return [event["loops"]["each"] for event in map(json.loads, socket) if "each" in event.get("loops", ())]


def test_changed_prices_land_once_and_bad_rows_come_back_in_a_file(circus, service):
    landed, prices = Counter(), {}

    def answer(received):
        if len(shop.received) in (2, 6):
            return web.Response(status=429, headers={"Retry-After": "1"})
        sku = received.path.removeprefix("/prices/")
        landed[sku] += 1
        prices[sku] = received.body["price"]
        return {}

    shop = service(answer)
    flow = from_template(circus, "price-list", {"shop": f"{shop.url}/prices"})
    add_rows(circus, flow["tables"]["catalogue"], [{"SKU": sku, "Price": 9.5} for sku in SKUS])
    given = {"file": upload(circus, flow, "prices.xlsx", price_list())}

    run = circus.begin(flow, given)
    progress = progress_of(circus, run)
    run = circus.finish(run)

    assert (run["status"], run["message"]) == ("success", "Prices changed in the list: 10. Rows to mend: 3.")
    assert landed == dict.fromkeys(CHANGED, 1)
    assert prices == {sku: round(price, 2) for sku, price in CHANGED.items()}
    assert list(sheet_in(download(circus, run["output"]["file"])).values) == [
        ("Row", "SKU", "Price", "Reason"),
        (14, "00010", "ask Bo", "Price: “ask Bo” is not a number"),
        (2504, "X-1", 9.5, "The SKU is not in the catalogue"),
        (5002, "04998", -4, "The price must be more than 0"),
    ]
    assert [5, 10] in progress
    assert {row["SKU"]: row["Price"] for row in rows_of(circus, flow["tables"]["catalogue"])}["00507"] == 11.99

    assert circus.run(flow, given)["message"] == "Prices changed in the list: 0. Rows to mend: 3."
    assert len(shop.received) == 12


def test_a_sku_listed_twice_and_a_price_that_the_shop_refuses_come_back_too(circus, service):
    shop = service(lambda _: 422)
    flow = from_template(circus, "price-list", {"shop": shop.url})
    add_rows(circus, flow["tables"]["catalogue"], [{"SKU": "A", "Price": 1}, {"SKU": "B", "Price": 1}])
    run = circus.run(flow, {"file": upload(circus, flow, "prices.csv", b"sku;price\nA;2,50\nA;3\nB;4\n")})
    reasons = [row[3] for row in sheet_in(download(circus, run["output"]["file"])).values][1:]
    assert reasons[:2] == ["The SKU is listed more than once"] * 2
    assert "422" in reasons[2]
    assert run["message"] == "Prices changed in the list: 0. Rows to mend: 3."
    assert [received.path for received in shop.received] == ["/B"]
