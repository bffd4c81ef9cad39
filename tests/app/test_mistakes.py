"""What the commands say to a newcomer's ordinary mistakes."""

import pytest

from app.cli import startup
from posterior.errors import InputError
from tests.support.files import saved

pytestmark = pytest.mark.sqlite_only


@pytest.mark.parametrize(
    "command",
    [
        "train",
        "scale",
        "models list",
        "models activate 1",
        "export ratings a.csv",
        "export recommendations a.csv",
        "export factors a.csv",
    ],
)
def test_the_wrong_folder_is_named_and_left_as_it_was(bayesrec, tmp_path, monkeypatch, command):
    monkeypatch.delenv("BAYESREC_DATA_DIR")
    monkeypatch.chdir(tmp_path)
    output = bayesrec(*command.split(), status=1).output
    assert f"no database at {tmp_path.resolve()}/bayesrec-data/" in output
    assert "demo" not in output
    assert list(tmp_path.iterdir()) == []


def test_the_demos_folder_is_pointed_out(bayesrec, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bayesrec-demo").mkdir()
    assert "BAYESREC_DATA_DIR=bayesrec-demo" in bayesrec("models", "list", status=1).output


def test_an_import_says_when_it_starts_a_database(bayesrec, settings, tmp_path):
    file = saved(tmp_path, "user,item,rating\na,b,4\n")
    assert f"new database at {settings.data_dir}" in bayesrec("import", "ratings", file).stderr
    assert "new database" not in bayesrec("import", "ratings", file).output


@pytest.mark.parametrize("kind", ["ratings", "items"])
def test_serve_names_the_command_that_takes_the_option_it_advises(database, tmp_path, kind):
    file = saved(tmp_path, "Kunde;Artikel;Note;Ort\nx;y;4;z\n")
    with pytest.raises(InputError, match=rf"(?s)-column.*`bayesrec import {kind} {file}`"):
        startup.fill(database, *((file, None) if kind == "ratings" else (None, file)), demo=False)


def test_a_column_with_no_header_is_called_by_its_number(bayesrec, tmp_path):
    output = bayesrec("import", "ratings", saved(tmp_path, "7::0104257::4\n")).output
    assert "user from column 1, item from column 2" in output


@pytest.mark.parametrize("option", ["--scale=0:10:1", "--skip-bad-rows"])
def test_train_refuses_file_options_with_no_file(bayesrec, option):
    assert "need --ratings" in bayesrec("train", option, status=2).output


def test_train_lets_the_scale_be_set_in_the_environment(bayesrec, database, monkeypatch):
    monkeypatch.setenv("BAYESREC_SCALE", "1:5:1")
    assert "no ratings" in bayesrec("train", status=1).output
