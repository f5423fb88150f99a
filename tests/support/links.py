"""Signing in by the link that `circus link` prints, whose page has a button to press."""

from urllib.request import Request

# What a browser would have from the link's page.
CSRF_HEADERS = {"Cookie": f"circus_csrf={'a' * 32}", "X-CSRFToken": "a" * 32}


def link_for(circus, email=None):
    return circus.command("link", email or circus.email)


def sign_in_request(circus):
    """The pressed button, for an opener of urllib that keeps cookies."""
    request = Request(link_for(circus), method="POST")
    for name, value in CSRF_HEADERS.items():
        request.add_unredirected_header(name, value)
    return request


def sign_in_profile(context, circus, email=None):
    """Signs in a browser profile of Playwright's, without loading any page."""
    context.request.post(link_for(circus, email), headers=CSRF_HEADERS, max_redirects=0)


def sign_in_on_screen(page, circus, email=None):
    page.goto(link_for(circus, email))
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url(lambda url: "/sign-in/link/" not in url)
