from dataclasses import replace

import pytest
from playwright.sync_api import expect

from app import registry
from app.store import jobs
from tests.support.camps import as_ratings
from training.fit import fit
from training.options import Options
from training.synthetic import generate

pytestmark = pytest.mark.sqlite_only
LEASE = 600


def test_scores_stand_beside_the_baselines_with_their_plots(settings, database, page, visit):
    snapshot = fit(generate(300, 100, per_user=30).ratings, Options(rank=4, sweeps=20))
    registry.add(settings, database, snapshot)
    visit("/models")
    metrics = snapshot.report["metrics"]
    rmse = page.get_by_role("region", name="Scores", exact=True).get_by_role("row", name="RMSE")
    expected = [f"{each['rmse']:.3f}" for each in (metrics, *metrics["baselines"].values())]
    expect(rmse.get_by_role("cell")).to_have_text(expected)
    expect(rmse.locator("mark")).to_have_text(min(expected))
    honesty = page.get_by_role("region", name="Are its chances honest?")
    expect(honesty.locator("circle")).to_have_count(len(metrics["p_like_curve"]))
    expect(page.get_by_text("R-hat").first).to_be_visible()
    assert "NaN" not in page.locator("main").inner_html()

    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_model_with_no_scores_and_other_diagnostics(settings, database, page, visit):
    snapshot = fit(as_ratings([("u", "i", 4)]), Options(sweeps=10))
    for diagnostics in ({"trace": {"held_out_error": [3, 2, 1], "flat": [1], "none": []}}, {}):
        report = snapshot.report | {"diagnostics": diagnostics}
        registry.add(settings, database, replace(snapshot, report=report))
    visit("/models")
    expect(page.get_by_text("No scores")).to_be_visible()
    expect(page.locator(".plot")).to_have_count(2)
    expect(page.get_by_role("img", name="Trace of held out error")).to_be_visible()
    assert "NaN" not in page.locator("main").inner_html()
    visit("/models?version=2")
    expect(page.locator("h1")).to_have_text("Model 2 Not live")
    expect(page.locator(".plot")).to_have_count(0)


def test_progress_cancelling_and_failure(api, database, page, visit, refusals):
    refusals.append(422)
    visit("/models")
    retrain = page.get_by_role("button", name="Retrain")
    page.get_by_label("Rank").fill("9999")
    retrain.click()
    expect(page.get_by_role("alert")).to_contain_text("rank")

    page.get_by_label("Rank").fill("")
    retrain.click()
    expect(page.get_by_text("Waiting for a trainer")).to_be_visible()
    with database.write() as connection:
        jobs.renew(connection, jobs.claim(connection, LEASE).id, LEASE, 0.4)
    expect(page.get_by_text("Training, 40%")).to_be_visible()
    expect(retrain).to_be_disabled()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("status")).to_contain_text("cancelled")
    assert api.get("/v1/admin/jobs")["jobs"][0]["status"] == "cancelled"

    retrain.click()
    expect(page.get_by_text("Waiting for a trainer")).to_be_visible()
    with database.write() as connection:
        jobs.end(connection, jobs.claim(connection, LEASE).id, "failed", error="The disk is full.")
    expect(page.get_by_role("alert")).to_contain_text("The disk is full.")


def test_retraining_and_rolling_back(api, serve, page, visit):
    serve()  # for its trainer
    visit("/models")
    page.get_by_role("combobox", name="Model").select_option("bpmf-plain")
    page.get_by_label("Sweeps").fill("20")
    page.get_by_role("button", name="Retrain").click()
    expect(page.locator("h1")).to_have_text("Model 2 Live")
    options = api.get("/v1/admin/models")["models"][0]["options"]
    assert (options["model"], options["sweeps"]) == ("bpmf-plain", 20)

    page.get_by_role("button", name="Roll back: model 1").click()
    expect(page.locator("h1")).to_have_text("Model 1 Live")
    assert api.predict("a1", "A1")["model_version"] == 1
    page.get_by_role("link", name="Model 2").click()
    expect(page.locator("h1")).to_have_text("Model 2 Not live")
