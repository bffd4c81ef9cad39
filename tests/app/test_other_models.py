"""VABMF and PMF in the service, with and without PyTorch."""

import json
import sys
from pathlib import Path

import pytest

from tests.support.camps import LIKES_A
from training.models import has_torch

pytestmark = pytest.mark.sqlite_only
needs_torch = pytest.mark.skipif(not has_torch(), reason="PyTorch is not installed")


def mapped_files(process_id):
    return Path(f"/proc/{process_id}/maps").read_text()


@needs_torch
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_server_trains_and_serves_vabmf_and_never_loads_torch(bayesrec, serve, camps_file):
    bayesrec("import", "ratings", camps_file)
    bayesrec("train", "--model", "vabmf", "--sweeps", 10, "--threads", 1)
    assert "libtorch" in mapped_files("self")

    server = serve()
    job = server.finished(server.post("/v1/admin/retrain", model="vabmf", sweeps=10, threads=1))
    assert (job["status"], job["model_version"]) == ("succeeded", 2)
    server.rate("newcomer", LIKES_A)
    assert server.predict("newcomer", "A9")["model_version"] == 2
    assert [item[0] for item in server.top("newcomer", n=5)] == ["A"] * 5

    answering = mapped_files(server.process.pid)
    assert "libllvmlite" in answering  # this is the process that runs the kernels
    assert "libtorch" not in answering


@pytest.mark.parametrize("model", ["pmf", pytest.param("vabmf", marks=needs_torch)])
def test_every_way_of_asking_works_on_the_model(api, bayesrec, model):
    bayesrec("train", "--model", model, "--sweeps", 10, "--threads", 1)
    api.rate("newcomer", LIKES_A)
    assert api.predict("newcomer", "A9")["model_version"] == 2
    for strategy in ("best", "safe", "rating"):
        assert api.top("newcomer", n=1, strategy=strategy)[0][0] == "A"
    assert len(api.recommend("newcomer", strategy="explore", explain=True)) == 10
    assert len(api.get("/v1/users/newcomer/questions", n=3)["items"]) == 3
    assert api.get("/v1/items/A1/similar", n=1)["items"][0]["item_id"][0] == "A"
    assert api.get("/v1/users/newcomer/factors")["model_version"] == 2


def test_without_torch_vabmf_says_what_to_install_and_compare_runs_the_rest(
    bayesrec, camps_file, tmp_path, monkeypatch
):
    monkeypatch.setattr("training.models.find_spec", lambda _: None)
    advice = 'pip install ".[vabmf]"'
    assert advice in bayesrec("evaluate", camps_file, "--model", "vabmf", status=1).output

    report = tmp_path / "report.html"
    result = bayesrec("compare", camps_file, "--output", report, "--skip", "bpmf", "--json")
    assert set(json.loads(result.stdout)) == {"bpmf-plain", "pmf", "linear", "bias", "popularity"}
    for said in (result.stderr, report.read_text("utf-8")):
        assert "Skipped vabmf and mlp" in said
        assert advice in said
