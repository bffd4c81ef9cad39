import json

import pytest
from click.testing import CliRunner

from app.cli.main import main
from app.report.plot import Axis
from tests.dashboard.conftest import browser  # noqa: F401
from tests.support.camps import camp_rows, write_csv
from training.comparison.entrants import ENTRANTS
from training.models import has_torch
from training.search import descend
from training.synthetic import generate

NAME = "<img src=x onerror=alert(1)> & co.csv"
POINTS_OUTSIDE_THEIR_PLOT = """[...document.querySelectorAll("polyline")].flatMap((line) => {
  const { width, height } = line.ownerSVGElement.viewBox.baseVal;
  return [...line.points].filter(({ x, y }) => x < 0 || x > width || y < 0 || y > height);
}).length"""
needs_torch = pytest.mark.skipif(not has_torch(), reason="PyTorch is not installed")


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    """Every model's results, and the report's path."""
    folder, ratings = tmp_path_factory.mktemp("compare"), generate(600, 60, per_user=45).ratings
    rows = zip(ratings.users, ratings.items, ratings.values.astype(int), strict=True)
    file, report = write_csv(folder / NAME, rows), folder / "report.html"
    arguments = ["compare", str(file), "--output", str(report), "--threads", "1", "--json"]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    return json.loads(result.stdout), report


@needs_torch
def test_every_model_is_scored_on_the_same_ratings_and_learns(compared):
    metrics = {name: entry["metrics"] for name, entry in compared[0].items()}
    assert list(metrics) == list(ENTRANTS)
    assert len({each["test_ratings"] for each in metrics.values()}) == 1
    constant = metrics.pop("popularity")["rmse"]
    for each in metrics.values():
        assert each["rmse"] < 0.92 * constant
        # Over three standard errors, with some 1,100 ratings held out and as many tested.
        assert each["interval_coverage"] == pytest.approx(each["interval_probability"], abs=0.05)
    assert {name for name in metrics if metrics[name]["ndcg_at_10"] is None} == {"linear", "mlp"}


@needs_torch
def test_the_report_stands_alone_in_a_browser(compared, browser):  # noqa: F811
    results, report = compared
    page, requests = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    assert requests == [report.as_uri()]
    assert page.locator("h1").inner_text() == f"Models compared on {NAME}"
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    best_first = sorted(results, key=lambda name: results[name]["metrics"]["rmse"])
    assert page.locator("tbody b").all_inner_texts() == best_first
    shown = page.locator("tbody td:nth-child(2)").all_inner_texts()
    assert shown == [f"{results[name]['metrics']['rmse']:.4f}" for name in best_first]

    plots = page.locator("svg").all()
    assert [each.locator(".series").count() for each in plots] == [7, 7, 7, 7, 2, 1]
    depths = [plots[0].locator(f".{name} circle").bounding_box()["y"] for name in best_first[:-1]]
    assert depths == sorted(depths, reverse=True)
    assert page.evaluate(POINTS_OUTSIDE_THEIR_PLOT) == 0


@pytest.mark.sqlite_only
def test_a_few_equal_ratings_and_unseen_ids_give_a_table_and_a_report(bayesrec, tmp_path):
    file = write_csv(tmp_path / "equal.csv", [(*row[:2], 4) for row in camp_rows()[:40]])
    test = write_csv(tmp_path / "test.csv", [("a1", "new", 4), ("new", "A1", 4)])
    report = tmp_path / "report.html"
    result = bayesrec("compare", file, "--test", test, "--output", report, "--threads", 1)
    assert "Tested on 2 (test.csv)" in result.output
    assert "nan" not in result.output + report.read_text("utf-8")
    rmse = next(line for line in result.output.splitlines() if line.startswith("linear")).split()[1]
    assert rmse == "0.0000"


@pytest.mark.sqlite_only
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--output", "camps.csv"], "must end in .html"),
        (["--output", "missing/report.html"], "not a folder"),
        (["--test", "camps.csv", "--split", "time"], "not both"),
        ([f"--skip={name}" for name in ENTRANTS], "No model is left"),
    ],
)
def test_a_mistake_is_refused_before_training(
    bayesrec, camps_file, monkeypatch, arguments, message
):
    monkeypatch.chdir(camps_file.parent)
    before = camps_file.read_bytes()
    assert message in bayesrec("compare", camps_file, *arguments, status=2).output
    assert camps_file.read_bytes() == before


@pytest.mark.parametrize(
    ("values", "ticks"),
    [
        ([0.887, 0.953], "0.88 0.90 0.92 0.94 0.96"),
        ([1, 200], "0 50 100 150 200"),
        ([2], "2.000 2.005"),
    ],
)
def test_an_axis_has_round_ticks_around_its_values(values, ticks):
    assert " ".join(Axis.around("", values).ticks.values()) == ticks


def test_tuning_walks_each_setting_up_or_down_to_its_best():
    assert descend(lambda s: abs(s[0] - 9) + abs(s[1] - 0.3), (1, 1), (2, 3)) == (8, 1 / 3)
