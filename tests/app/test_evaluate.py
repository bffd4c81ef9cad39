import json

import pytest

from tests.support.camps import camp_rows, write_csv

pytestmark = pytest.mark.sqlite_only
QUICK = ("--sweeps", 30, "--rank", 4)


def test_a_random_split_is_scored_beside_the_baselines(bayesrec, camps_file, settings):
    metrics = json.loads(bayesrec("evaluate", camps_file, *QUICK, "--json").stdout)
    assert (metrics["train_ratings"], metrics["test_ratings"]) == (972, 108)
    assert metrics["rmse"] < 0.7 < 1.4 < metrics["baselines"]["bias"]["rmse"]
    assert sum(group["test_ratings"] for group in metrics["by_user_ratings"]) == 108
    assert not settings.data_dir.exists()
    text = bayesrec("evaluate", camps_file, *QUICK).stdout
    assert f"{metrics['rmse']:.4f}" in text
    assert f"tested on 108 ratings by {metrics['test_users']} users" in text


def test_a_time_split_tests_on_the_latest_ratings(bayesrec, tmp_path):
    rows = [(*row, 1_600_000_000 + n) for n, row in enumerate(camp_rows())]
    file = write_csv(tmp_path / "timed.csv", rows, ("user_id", "item_id", "rating", "timestamp"))
    metrics = json.loads(bayesrec("evaluate", file, "--split", "time", *QUICK, "--json").stdout)
    (group,) = metrics["by_user_ratings"]
    assert (group["to"], group["test_users"]) == (0, 6)


def test_a_time_split_needs_times(bayesrec, camps_file):
    assert "timestamps" in bayesrec("evaluate", camps_file, "--split", "time", status=1).output


def test_a_test_files_ratings_never_reach_the_model(bayesrec, camps_file, tmp_path):
    """They are the opposite of what the training ratings teach."""
    rows = [(user, item, 6 - rating) for user, item, rating in camp_rows()]
    test = write_csv(tmp_path / "test.csv", [*rows, ("stranger", "unheard of", 3)])
    metrics = json.loads(bayesrec("evaluate", camps_file, "--test", test, *QUICK, "--json").stdout)
    assert metrics["test_ratings"] == 1081
    assert metrics["rmse"] > 2.5
