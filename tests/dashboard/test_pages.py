"""Try it, and Users."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from app import registry
from posterior.scale import Scale
from tests.support.camps import ITEMS, LIKES_A, as_ratings, camp_rows, rated_by
from training.fit import fit
from training.options import Options

pytestmark = pytest.mark.sqlite_only
HOSTILE = '<img src=x onerror="document.title=1"></li><script>alert(1)</script> a/b?c=%41#&amp;'


def listed(page):
    return page.locator(".forecasts .about strong")


def names(entries):
    return [f"Item {entry['item_id']}" for entry in entries]


def choose(page, label, item_id):
    page.get_by_label(label).fill(item_id)
    page.get_by_role("button", name=f"Use as an item id: {item_id}", exact=True).click()


def test_a_visitors_ratings_change_the_list_and_narrow_the_forecasts(api, page, visit):
    visit()
    at_first = listed(page).all_inner_texts()
    for item_id, rating in LIKES_A.items():
        choose(page, "Or find one", item_id)
        levels = page.get_by_role("toolbar", name=f"Rate Item {item_id}", exact=True)
        levels.get_by_role("button", name=str(rating)).click()
    ratings = [{"item_id": item_id, "rating": rating} for item_id, rating in LIKES_A.items()]
    expected = api.post("/v1/recommendations", ratings=ratings)["items"]
    expect(listed(page)).to_have_text(names(expected))
    expect(page.get_by_role("status")).to_contain_text("narrower after 6 ratings")
    expect(page.locator("[aria-busy=true]")).to_have_count(0)

    row, interval = page.locator(".forecasts > li").first, expected[0]["interval"]
    shown = [float(text) for text in row.locator(".figure").first.inner_text().split("±")]
    assert shown == pytest.approx([expected[0]["rating"], expected[0]["model_std"]], abs=0.0051)
    expect(row.locator(".bar.held")).to_have_count(int(interval["high"] - interval["low"]) + 1)
    now, before = (row.locator(part).bounding_box()["width"] for part in (".doubt", ".earlier"))
    assert now < before
    assert api.get("/v1/status")["ratings_since_training"] == 0

    page.get_by_role("button", name="Withdraw Item B3").click()
    expect(page.get_by_role("status")).to_contain_text("after 5 ratings")
    page.get_by_role("button", name="Start over").click()
    expect(listed(page)).to_have_text(at_first)


def test_rating_skipping_and_changing_page_by_keyboard(api, page, visit):
    visit()
    question, press = page.locator(".questions strong").first, page.keyboard.press
    rated = question.inner_text()
    for _ in range(7):  # the header's six stops, then the first question
        press("Tab")
    for key in ("End", "ArrowLeft", "Enter"):
        press(key)
    expect(page.locator(".chips li")).to_have_text([f"4{rated}×"])
    expect(question).not_to_have_text(rated)

    skipped = question.inner_text()
    for key in ("Tab", "Tab", "Enter"):
        press(key)
    expect(question).not_to_have_text(skipped)
    expect(page.locator(".questions > li").first).to_be_focused()
    expect(page.locator(".chips li")).to_have_count(1)

    page.get_by_role("link", name="Users").press("Enter")
    expect(page.get_by_label("User id")).to_be_visible()
    press("Tab")
    page.keyboard.type("b1\n")
    page.get_by_role("radio", name="Best").press("ArrowRight")
    expect(page.get_by_role("radio", name="Safe")).to_be_checked()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    page.locator("summary").first.press("Enter")
    expect(page.get_by_text("Spread of the rating").first).to_be_visible()


def test_a_user_has_ratings_a_list_for_each_strategy_and_reasons(api, page, visit):
    visit("/users?id=a1")
    shown = {f"Item {item_id}{rating}" for item_id, rating in rated_by("a1").items()}
    assert set(page.locator(".history li").all_text_contents()) == shown

    (first, *_) = api.recommend("a1", explain=True)
    page.locator("summary").first.click()
    reasons = page.locator("details[open] .reasons bdi")
    assert first["because"]
    expect(reasons).to_have_text(names(first["because"]))

    for label, strategy in (("Top rated", "rating"), ("Safe", "safe"), ("Best", "best")):
        page.get_by_role("radio", name=label).check()
        expect(listed(page)).to_have_text(names(api.recommend("a1", strategy=strategy)))
    with page.expect_request(lambda request: '"explore"' in (request.post_data or "")):
        page.get_by_role("radio", name="Explore").check()

    choose(page, "Find an item", "never seen")
    expect(page.get_by_role("region", name="Predict any item")).to_contain_text("New item")


def test_an_unknown_user_and_one_with_several_pages_of_ratings(api, page, visit):
    visit("/users?id=nobody")
    expect(page.get_by_text("No ratings", exact=True)).to_be_visible()
    expect(page.get_by_text("Not personal yet")).to_have_count(10)

    api.rate("nobody", dict.fromkeys([*ITEMS, *map(str, range(1000))], 3))
    page.get_by_role("button", name="Look up").click()
    expect(page.get_by_text("1,030 ratings, averaging 3.00")).to_be_visible()
    expect(page.get_by_text("Nothing to recommend")).to_be_visible()
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".history li")).to_have_count(200)


def test_hostile_titles_and_ids_stay_text(api, page, visit):
    api.post("/v1/items", items=[{"item_id": item_id, "title": HOSTILE} for item_id in ITEMS])
    api.rate(HOSTILE, {HOSTILE: 5, "A1": 5})
    visit()
    page.locator(".levels button").last.click()
    page.get_by_label("Or find one").fill("<img")
    for part in (".questions strong", ".chips bdi", ".options bdi", ".about strong"):
        expect(page.locator(part).first).to_have_text(HOSTILE)
    assert page.locator("main :is(img, script)").count() == 0

    page.get_by_role("link", name="Users").click()
    page.get_by_label("User id").fill(HOSTILE)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(f"User {HOSTILE}")
    expect(page.locator(".history bdi")).to_have_count(2)
    assert set(page.locator(".history bdi").all_inner_texts()) == {HOSTILE, f"Item {HOSTILE}"}
    expect(page.locator(".reasons bdi").first).to_have_text(HOSTILE)
    assert page.locator("main :is(img, script)").count() == 0


def test_no_page_scrolls_sideways(api, page, visit):
    long = "W" * 256
    api.post("/v1/items", items=[{"item_id": item_id, "title": long} for item_id in ITEMS])
    api.rate(long, LIKES_A | {long: 3})
    visit()
    page.locator(".levels button").first.click()
    for fragment in (f"/users?id={quote(long)}", "/models", "/"):
        visit(fragment)
        for summary in page.locator("summary").all()[:1]:
            summary.click()
        for width in (320, 768, 1024):
            page.set_viewport_size({"width": width, "height": 640})
            assert page.evaluate("document.documentElement.scrollWidth") == width, fragment


def test_it_follows_the_colour_scheme(page):
    page.goto("/")
    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 244, 239)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(14, 20, 21)")


@pytest.mark.parametrize(
    ("text", "buttons", "bars"),
    [
        ("0.5:5:0.5", 10, 10),
        ("0:10:1", 11, 11),
        ("0:100:1", 0, 21),
        ("-1:1", 0, 21),
    ],
)
def test_any_scale_can_be_rated_on(empty_api, settings, database, page, visit, text, buttons, bars):
    scale = Scale.parse(text)
    rows = [(u, i, scale.high if rating > 3 else scale.low) for u, i, rating in camp_rows()]
    registry.add(settings, database, fit(as_ratings(rows, scale), Options(rank=2, sweeps=10)))
    empty_api.store(rows)
    visit()
    question = page.locator(".questions > li").first
    expect(question.locator(".levels button")).to_have_count(buttons)
    question.locator(".levels button, input").first.press("End")
    page.keyboard.press("Enter")
    expect(page.locator(".chips .mark")).to_have_text(f"{scale.high:g}")
    expect(page.get_by_role("status")).not_to_contain_text("knows nothing")
    assert "NaN" not in page.locator("main").inner_html()
    visit("/users?id=a1")
    row = page.locator(".forecasts > li").first
    expect(row.locator(".bar")).to_have_count(bars)
    assert row.locator(".bar.held").count() > 0
    assert "NaN" not in page.locator("main").inner_html()


def test_a_short_title_is_found_among_the_many_that_contain_it(api, page, visit):
    titles = [*["Soup"] * 8, "Cheer Up (1936)", "Úp (2009)"]
    api.post("/v1/items", items=[{"item_id": n, "title": each} for n, each in enumerate(titles)])
    visit()
    page.get_by_label("Or find one").fill("up")
    expect(page.locator(".options button")).to_have_text(
        ["Úp (2009)", "Cheer Up (1936)", *["Soup"] * 4, "Use as an item id: up"]
    )
    expect(page.get_by_text("More titles match")).to_be_visible()
