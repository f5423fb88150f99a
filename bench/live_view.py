"""How soon a step's log line is on screen, and whether the page keeps drawing during a long loop."""

from contextlib import closing
from datetime import datetime
from itertools import pairwise
from statistics import median, quantiles

from playwright.sync_api import expect, sync_playwright

from bench.editor import RECORD_FRAMES
from tests.support.chromium import chromium_path
from tests.support.flows import each, flow, get, log, node, set_, wait
from tests.support.installation import Installation
from tests.support.links import sign_in_on_screen
from tests.support.service import Service

LINES = 30
ROWS = 100_000

NOTE_NEW_LINES = """() => {
    window.seenAt = {};
    new MutationObserver(() => requestAnimationFrame(() => {
        for (const [line] of document.querySelector("[role=log]").innerText.matchAll(/Line \\d+/g))
            seenAt[line] ??= Date.now();
    })).observe(document.querySelector("[role=log]"), {childList: true, subtree: true, characterData: true});
}"""


def watch(page, circus, routes, run_input, recorder, **nodes):
    """Runs the flow once the page is open and recording."""
    gate = Service().hold()
    run = circus.begin(flow(f"start > gate > {routes}", gate=get(gate.url), **nodes), run_input)
    page.goto(f"{circus.url}/runs/{run['id']}/")
    expect(page.get_by_role("log")).to_contain_text("has started")
    page.evaluate(recorder)
    gate.release()
    circus.finish(run)
    expect(page.get_by_role("log")).to_contain_text("Done", timeout=60_000)
    return run


def main():
    with closing(Installation()) as circus, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium_path()).new_page()
        sign_in_on_screen(page, circus)

        nodes = {"loop": node("REPEAT", times=LINES), "say": log("Line {{ loop.index }}"), "nap": wait(0.3)}
        run = watch(page, circus, "loop:each > say > nap > loop:done > end", {}, NOTE_NEW_LINES, **nodes)
        written = {
            entry["message"]: datetime.fromisoformat(entry["at"]).timestamp() * 1000 for entry in circus.log(run)
        }
        delays = [at - written[line] for line, at in page.evaluate("seenAt").items()]
        print(f"  {len(delays)} log lines were on screen after {median(delays):.0f} ms, {max(delays):.0f} at most")

        nodes = {"loop": each("{{ input }}"), "step": set_(n="{{ payload }}"), "say": log("Row {{ payload.n }}")}
        watch(page, circus, "loop:each > step > say > loop:done > end", list(range(ROWS)), RECORD_FRAMES, **nodes)
        frames = [later - earlier for earlier, later in pairwise(page.evaluate("frameTimes"))]
        print(
            f"  a loop that logs {ROWS:,} rows was shown in {sum(frames) / 1000:.1f} s;",
            f"frames took {median(frames):.0f} ms (median), {quantiles(frames, n=20)[-1]:.0f} ms (95th percentile)",
        )
