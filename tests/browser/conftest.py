"""A real Chromium on a real `circus serve`."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.chromium import chromium_path
from tests.support.links import sign_in_profile

ROOT = Path(__file__).parents[2]
AXE = ROOT / "static/node_modules/axe-core/axe.min.js"
PATIENCE_MS = 20_000
LAPTOP = {"width": 1440, "height": 900}
PHONE = {"width": 390, "height": 844}

# Chromium logs every refused request and dropped socket as an error. Those are the app's to handle, and tests cause
# them on purpose. A missing file or a crash in the server is still a fault.
HANDLED = re.compile(
    r"status of (400|401|403|409|410|429)|status of 404.*/api/|net::ERR_|WebSocket connection to|Failed to fetch dynam"
)

expect.set_options(timeout=PATIENCE_MS)


# Playwright keeps an event loop running in this thread, in which Django refuses to query: it must not outlive a module.
@pytest.fixture(scope="module")
def browser():
    program = chromium_path()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-smooth-scrolling"])


@pytest.fixture
def open_page(browser, request):
    """Opens a page in a browser profile of its own, not signed in. An error in its console fails the test."""
    pages, errors = [], []

    def note(message):
        line = f"{message.text} {message.location['url']}"
        if message.type == "error" and not HANDLED.search(line):
            errors.append(line)

    def open_one(url, *, phone=False, dark=False, **options):
        context = browser.new_context(
            base_url=url,
            viewport=PHONE if phone else LAPTOP,
            has_touch=phone,
            color_scheme="dark" if dark else "light",
            reduced_motion="reduce",
            **options,
        )
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        pages.append(context.new_page())
        return pages[-1]

    failed_before = request.session.testsfailed
    yield open_one
    for number, page in enumerate(pages):
        if request.session.testsfailed > failed_before and not page.is_closed():
            page.screenshot(path=ROOT / "test-results" / f"{request.node.name}-{number}.png")
        page.context.close()
    assert errors == []


@pytest.fixture(scope="session")
def sessions():
    return {}


@pytest.fixture
def sign_in(open_page, circus, sessions):
    """Opens a blank page, signed in as the installation's admin or as `email`. It takes `phone` and `dark`."""

    def signed_in_page(email=None, **options):
        who = (circus.url, email or circus.email)
        page = open_page(circus.url, storage_state=sessions.get(who), **options)
        if who not in sessions:
            sign_in_profile(page.context, circus, email)
            sessions[who] = page.context.storage_state()
        return page

    return signed_in_page


@pytest.fixture
def page(sign_in):
    return sign_in()


@pytest.fixture
def axe():
    """Fails on anything serious that axe finds in the page as it stands."""

    def check(page):
        if not page.evaluate("'axe' in window"):
            page.evaluate(AXE.read_text())
        # Half-faded text would be judged for its contrast.
        page.evaluate("""() => Promise.allSettled(document.getAnimations()
            .filter(each => each.effect.getTiming().iterations !== Infinity).map(each => each.finished))""")
        violations = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        assert [(each["id"], node["html"], node["failureSummary"]) for each in serious for node in each["nodes"]] == []

    return check
