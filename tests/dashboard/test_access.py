import httpx
import pytest
from playwright.sync_api import expect

from tests.support.service import KEYS

pytestmark = pytest.mark.sqlite_only


def test_the_files_are_open_and_carry_the_policy(empty_api):
    for path in ("/", "/dashboard/main.js"):
        reply = empty_api.http.get(path, headers={"Authorization": ""})
        assert reply.status_code == httpx.codes.OK
        policy = reply.headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'")
        assert "unsafe" not in policy
    assert empty_api.http.get("/dashboard/..%2Fkeys.py").status_code == httpx.codes.NOT_FOUND


def test_a_linked_key_leaves_the_address_and_stays_with_its_tab(api, page, url):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"/#key={KEYS['admin']}")
    expect(page.get_by_role("region", name="Your list")).to_be_visible()
    assert page.url == f"{url}/"
    assert not [address for address in requested if KEYS["admin"] in address]
    page.reload()
    expect(page.get_by_role("region", name="Your list")).to_be_visible()

    other_tab = page.context.new_page()
    other_tab.goto("/")
    expect(other_tab.get_by_label("API key")).to_be_visible()

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("API key")).to_be_visible()
    assert page.evaluate("sessionStorage.length + localStorage.length") == 0


def test_signing_in_by_keyboard_keeps_the_page_asked_for(api, page, refusals):
    refusals.append(401)
    page.goto("/#/users?id=a1")
    for key in ("wröng 鍵", KEYS["read"]):
        expect(page.get_by_label("API key")).to_be_focused()
        page.keyboard.type(f"{key}\n")
        if key != KEYS["read"]:
            expect(page.get_by_role("alert")).to_contain_text("does not accept that key")
    expect(page.locator("h1")).to_have_text("User a1")


def test_a_read_key_is_told_what_models_needs(api, page, visit, refusals):
    refusals.append(403)
    visit("/models", role="read")
    expect(page.get_by_role("heading", name="This page needs the admin key")).to_be_visible()


def test_a_service_with_no_model_says_what_to_do(empty_api, page, visit):
    empty_api.rate("u", {"i": 4})
    for fragment in ("/users?id=u", "/models", "/"):
        visit(fragment)
        expect(page.get_by_text("There is no model yet")).to_be_visible()


def test_a_lost_connection_is_named_and_can_be_retried(api, page, visit, refusals):
    refusals.append("ERR_FAILED")
    page.route("**/v1/recommendations", lambda route: route.abort())
    visit("/users?id=a1")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    page.unroute("**/v1/recommendations")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".forecasts > li")).to_have_count(10)


def test_the_api_docs_load_from_this_host_alone(page):
    page.goto("/docs")
    expect(page.get_by_text("/v1/recommendations", exact=True)).to_be_visible()
    page.wait_for_load_state("networkidle")
