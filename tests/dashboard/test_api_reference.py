import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.sqlite_only


def test_the_api_reference_needs_no_other_host(page):
    page.goto("/docs")
    page.get_by_text("/v1/status", exact=True).click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()
