"""How heavy the editor is, and how it copes with large flows.

Run `.venv/bin/python -m bench.editor` on a machine that is otherwise idle.
"""

from contextlib import closing
from itertools import pairwise
from statistics import median, quantiles

from playwright.sync_api import expect, sync_playwright

from bench._growth import timed
from tests.browser.editing import Editor, centre
from tests.support.chromium import chromium_path
from tests.support.flows import flow, log, set_, stop, when
from tests.support.installation import Installation
from tests.support.links import sign_in_profile

OPENINGS = 5
DRAG_MOVES = 90

SCRIPT_BYTES = """() => performance.getEntriesByType("resource")
    .filter(entry => entry.name.endsWith(".js")).reduce((sum, entry) => sum + entry.transferSize, 0)"""

# The time of the first frame after the one in which the cards are drawn.
NOTE_WHEN_OPEN = """window.opened = new Promise(resolve => {
    const look = () => requestAnimationFrame(document.querySelector("[data-ready] .react-flow__node-card strong")
        ? () => resolve(performance.now()) : look);
    look();
})"""

RECORD_FRAMES = """() => {
    window.frameTimes = [];
    const note = time => { frameTimes.push(time); window.recording = requestAnimationFrame(note); };
    requestAnimationFrame(note);
}"""


def large_flow(size):
    """Twenty branches of steps, each with a decision and a Stop at every tenth, and no positions."""
    nodes, routes = {}, []
    for branch in range(20):
        route = ["start"]
        for step in range(size // 20 - (branch == 0)):
            name, is_last = f"n{branch}_{step}", step == size // 20 - (branch == 0) - 1
            if is_last or (step % 10 == 5 and route[-1].endswith(":yes")):
                nodes[name] = stop(message="Done")
                if not is_last:
                    routes.append(f"{route[-1].replace(':yes', ':no')} > {name}")
                    continue
            elif step % 10 == 4:
                nodes[name], name = when("{{ payload.total }}", ">", step), f"{name}:yes"
            else:
                nodes[name] = log("Total {{ payload.total }}") if step % 2 else set_(total="{{ payload.total + 1 }}")
            route.append(name)
        routes.append(" > ".join(route))
    return flow(";".join(routes), **nodes)


def frames_while_dragging(editor, start):
    page = editor.page
    page.mouse.move(*start)
    page.mouse.down()
    page.evaluate(RECORD_FRAMES)
    page.mouse.move(start[0] + 180, start[1] + 140, steps=DRAG_MOVES)
    times = page.evaluate("() => (cancelAnimationFrame(recording), frameTimes)")
    page.mouse.up()
    gaps = [after - before for before, after in pairwise(times)]
    return f"{median(gaps):.0f} ms a frame, 95th percentile {quantiles(gaps, n=20)[-1]:.0f} ms"


def measure(browser, circus, size):
    saved = circus.save(large_flow(size))
    signing_in = browser.new_context()
    sign_in_profile(signing_in, circus)
    options = {
        "base_url": circus.url,
        "storage_state": signing_in.storage_state(),
        "viewport": {"width": 1440, "height": 900},
    }
    openings, page = [], None
    for _ in range(OPENINGS):
        if page:
            page.context.close()
        page = browser.new_context(**options).new_page()
        page.add_init_script(NOTE_WHEN_OPEN)
        page.goto(f"/flows/{saved['id']}/", wait_until="commit")
        openings.append(page.evaluate("opened"))
    editor = Editor(page)

    def delete_node():
        page.keyboard.press("Delete")
        editor.card("n0_1").wait_for(state="detached")

    def add_node():
        page.get_by_label("Nodes to add").get_by_role("button", name="Wait", exact=True).click()
        editor.card("Wait").wait_for()

    def show_whole():
        editor.button("Show the whole flow").click()
        editor.card("Wait").wait_for(state="detached")

    def await_save():
        expect(page.get_by_text("Saved", exact=True)).to_be_visible()

    print(f"{len(saved['nodes']):,} nodes")
    print(f"  script transferred    {page.evaluate(SCRIPT_BYTES) / 1000:.0f} kB")
    print(f"  open on a cold cache  {median(openings):.0f} ms (median of {OPENINGS}; slowest {max(openings):.0f} ms)")
    print(f"  drag a node           {frames_while_dragging(editor, centre(editor.card('n0_1')))}")
    await_save()
    print(f"  delete a node         {timed(delete_node):.0f} ms")
    await_save()
    print(f"  pan                   {frames_while_dragging(editor, editor.point(20, 20))}")
    print(f"  add a node            {timed(add_node):.0f} ms")
    await_save()
    print(f"  show the whole flow   {timed(show_whole):.0f} ms")
    print(f"  pan the whole flow    {frames_while_dragging(editor, editor.point(20, 20))}")
    page.context.close()


def main():
    with closing(Installation()) as circus, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        for size in (500, 2000):
            measure(browser, circus, size)


if __name__ == "__main__":
    main()
