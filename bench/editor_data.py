"""How quickly the settings panel answers, and how a long table scrolls.

Run `.venv/bin/python -m bench.editor_data` on a machine that is otherwise idle.
"""

import time
from contextlib import closing
from itertools import pairwise
from statistics import median, quantiles

from playwright.sync_api import sync_playwright

from tests.support.chromium import chromium_path
from tests.support.flows import flow, set_, start, stop
from tests.support.installation import Installation
from tests.support.links import sign_in_profile

ROWS = 100_000
QUESTIONS = 60
KEYSTROKES = 20

# From the next key going down to the first frame in which the result line reads as given.
TIME_RESULT = """wanted => { window.shown = new Promise(resolve => addEventListener("keydown", ({ timeStamp }) => {
    const look = () => document.querySelector("[aria-live] b")?.textContent === wanted
        ? resolve(performance.now() - timeStamp) : requestAnimationFrame(look);
    look();
}, { once: true, capture: true })) }"""

SCROLL = """async box => {
    const times = [];
    for (let frame = 0; frame <= 200; frame++) {
        box.scrollTop = box.scrollHeight * frame / 200;
        times.push(await new Promise(requestAnimationFrame));
    }
    return times;
}"""


def spread(times_ms):
    return f"median {median(times_ms):.0f} ms, 95th percentile {quantiles(times_ms, n=20)[-1]:.0f} ms"


def chain(size):
    steps = {f"n{number}": set_(total="{{ payload.total + 1 }}") for number in range(size - 2)}
    first = start(fields=[{"name": "total", "type": "number"}])
    return flow(" > ".join(["start", *steps, "end"]), start=first, end=stop(message="{{ payload.total }} "), **steps)


def time_answers(circus, title, saved):
    def elapsed_ms(what, **question):
        began = time.perf_counter()
        circus.expect(200, "POST", f"flows/{saved['id']}/preview/{what}/", {"nodeId": "end", **question})
        return (time.perf_counter() - began) * 1000

    opening_ms = median(elapsed_ms("input") for _ in range(5))
    typing = [elapsed_ms("formula", value=f"{{{{ payload.total * {number} }}}}") for number in range(QUESTIONS)]
    print(f"{title}: the sample takes {opening_ms:.0f} ms; a formula's preview: {spread(typing)}")


def time_typing(page, saved):
    page.goto(f"/flows/{saved['id']}/?node=end")
    result = page.locator("[aria-live] b").first
    result.wait_for()
    page.get_by_role("textbox", name="Message", exact=True).click()
    text, times_ms = result.text_content(), []
    for _ in range(KEYSTROKES):
        page.evaluate(TIME_RESULT, text := f"{text}x")
        page.keyboard.type("x")
        times_ms.append(page.evaluate("shown"))
        page.wait_for_timeout(100)
    print(f"From a key going down to its result on screen: {spread(times_ms)}")


def time_scrolling(page, saved):
    page.goto(f"/flows/{saved['id']}/?node=end")
    side = page.get_by_role("region", name="Comes in")
    side.get_by_text("Table", exact=True).click()
    side.get_by_role("button", name="items").click()
    began = time.perf_counter()
    side.get_by_role("button", name="Show everything").click()
    side.get_by_text(f"{ROWS:,} items").wait_for()
    print(f"Showing all {ROWS:,} rows takes {time.perf_counter() - began:.1f} s")
    times = side.get_by_role("region", name="Incoming data").evaluate(SCROLL)
    print(f"A frame, scrolling from top to bottom: {spread([after - before for before, after in pairwise(times)])}")


def main():
    rows = [
        {"id": n, "name": f"Customer {n}", "price": n / 4, "due": "2030-01-31", "paid": n % 2 == 0} for n in range(ROWS)
    ]
    with closing(Installation()) as circus, sync_playwright() as playwright:
        small, table = circus.save(chain(10)), circus.publish(chain(3))
        circus.run(table, {"total": 1, "rows": rows})
        time_answers(circus, "10 nodes", small)
        time_answers(circus, "2,000 nodes in a row", circus.save(chain(2000)))
        time_answers(circus, f"After a run with {ROWS:,} rows", table)
        browser = playwright.chromium.launch(executable_path=chromium_path())
        page = browser.new_page(base_url=circus.url, viewport={"width": 1440, "height": 900})
        sign_in_profile(page.context, circus)
        time_typing(page, small)
        time_scrolling(page, table)


if __name__ == "__main__":
    main()
