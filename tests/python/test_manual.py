import re
from pathlib import Path

import pytest

from tests.support.camps import camp_rows, write_csv

PAGE = Path(__file__).parents[2] / "docs" / "python.md"


@pytest.mark.sqlite_only
def test_the_examples_run(serve, bayesrec, tmp_path, monkeypatch):
    client_examples, notebook_examples = (
        re.findall(r"```python\n(.*?)```", part, re.DOTALL)
        for part in PAGE.read_text().split("## In a notebook")
    )
    monkeypatch.chdir(tmp_path)
    number = {"a": 0, "b": 100, "A": 310, "B": 410}
    rows = [(*(number[x[0]] + int(x[1:]) for x in pair), rating) for *pair, rating in camp_rows()]
    bayesrec("import", "ratings", write_csv(tmp_path / "ratings.csv", rows))

    notebook = {}
    exec("\n".join(notebook_examples), notebook)
    assert not notebook["predicted"][["new_user", "new_item"]].any(axis=None)
    assert "It is live" in bayesrec("models", "add", "my-model").output

    address, service = str(serve().http.base_url), {}
    exec("\n".join(client_examples).replace("http://127.0.0.1:8000", address), service)
    assert service["prediction"]["basis"] == "personal"
    assert service["job"]["status"] == "succeeded"
    service["client"].close()
