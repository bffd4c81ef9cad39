"""Real Chromium. Every test also fails on a console error, a breach of the content security
policy or a request to another host."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.listening import listening
from tests.support.service import KEYS

PATIENCE = 90_000  # ms
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
REPORT_BREACHES = """
addEventListener("securitypolicyviolation", (e) => console.error(`CSP: ${e.violatedDirective}`))
"""


@pytest.fixture(scope="module")
def browser():
    """One for each module, since Playwright's event loop must not outlive these tests."""
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        required = os.environ.get("BAYESREC_TEST_BROWSER") == "required"
        (pytest.fail if required else pytest.skip)("the dashboard's tests need chromium on PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def url(settings):
    with listening(settings) as address:
        yield address


@pytest.fixture
def refusals():
    """The statuses that a test means to meet. Chromium logs each as a console error."""
    return []


@pytest.fixture
def page(browser, url, refusals):
    context = browser.new_context(base_url=url, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE)
    context.add_init_script(REPORT_BREACHES)
    faults = []

    def on_console(message):
        if message.type == "error" and not any(str(each) in message.text for each in refusals):
            faults.append(message.text)

    def on_request(route):
        faults.append(f"a request to {route.request.url}")
        route.abort()

    context.on("console", on_console)
    context.on("weberror", lambda event: faults.append(event.error))
    context.route(re.compile(f"^(?!{re.escape(url)}/)"), on_request)
    yield context.new_page()
    context.close()
    assert not faults


@pytest.fixture
def visit(page):
    """Opens a page of the dashboard, signed in, and waits until all of it has loaded."""

    def go(fragment="/", role="admin"):
        if page.url == "about:blank":
            page.add_init_script(f"sessionStorage.setItem('bayesrec-key', '{KEYS[role]}')")
            page.goto(f"/#{fragment}")
        else:
            before = page.locator("h1").element_handle()
            page.goto(f"/#{fragment}")
            before.wait_for_element_state("hidden")
        expect(page.locator("h1")).to_be_visible()
        expect(page.locator("[aria-busy=true]")).to_have_count(0)

    return go
