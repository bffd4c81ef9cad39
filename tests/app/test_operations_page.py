import re
from pathlib import Path

import pytest

from app.settings import Settings
from tests.support.metrics import Scrape
from tests.support.service import wait_for

PAGE = (Path(__file__).parents[2] / "docs" / "operations.md").read_text(encoding="utf-8")


def test_every_setting_is_listed_once_with_its_default(monkeypatch):
    rows = re.findall(r"^\| `(BAYESREC_\w+)` \|(.*?)\|", PAGE, re.MULTILINE)
    names = [f"BAYESREC_{name.upper()}" for name in Settings.model_fields]
    assert sorted(name for name, _ in rows) == sorted(names)
    defaults = Settings()
    for name, default in rows:
        monkeypatch.setenv(name, default.strip(" `"))
    assert Settings() == defaults


@pytest.mark.sqlite_only
def test_every_metric_is_listed(api):
    api.rate("new", {"A1": 5})
    wait_for(lambda: api.get("/v1/status")["live_accuracy"])
    first_cells = re.findall(r"^\| (.*?) \|", PAGE.split("## Metrics")[1].split("##")[0], re.M)
    served = re.findall(r"^# TYPE bayesrec_(\w+)", Scrape(api).text, re.MULTILINE)
    assert set(re.findall(r"`(\w+)`", " ".join(first_cells))) == set(served)
