import json

import pytest

from app.files.items_file import ItemsFile
from app.files.layout import Layout
from app.files.rows import CHUNK
from app.store import items
from posterior.errors import InputError
from tests.support.files import saved

ITEMS = [
    {"item_id": "01", "title": 'Amélie, "2001"', "categories": ["Comedy", "Romance"]},
    {"item_id": "2", "title": "Heat", "categories": ["Crime"]},
]
TITLE = '"Amélie, ""2001"""'
FORMS = {
    "MovieLens": f"movieId,title,genres\n01,{TITLE},Comedy|Romance\n2,Heat,Crime\n",
    "no header": f"01,{TITLE},Comedy|Romance\n2,Heat,Crime\n",
    "colons": '01::Amélie, "2001"::Comedy|Romance\n2::Heat::Crime\n',
    "commas": f'Name;Price;Tags;SKU\n{TITLE};3,50;"Comedy, Romance";01\nHeat;4;Crime;2',
    "semicolons": f"id,title,category\n01,{TITLE},Comedy; Romance; Comedy\n2,Heat,Crime",
    "lists": f"id,title,genres\n01,{TITLE},\"['Comedy', 'Romance']\"\n2,Heat,['Crime']",
    "JSON Lines": "\n".join(map(json.dumps, ITEMS)),
}


def read(tmp_path, content, **layout):
    file = ItemsFile(saved(tmp_path, content), Layout(**layout))
    return [change for changes in file.read() for change in changes]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_like_a_clean_file(tmp_path, form):
    assert read(tmp_path, FORMS[form]) == ITEMS


def test_one_category_may_hold_a_comma(tmp_path):
    text = 'id,category\n1,"Home, garden"'
    assert read(tmp_path, text)[0]["categories"] == ["Home, garden"]
    assert read(tmp_path, text, category_separator=",")[0]["categories"] == ["Home", "garden"]


def test_an_id_beside_another_things_id_is_not_guessed_at(tmp_path):
    text = "id,title,album_id\n1,Song A,900\n2,Song B,900"
    with pytest.raises(InputError, match=r"'id', 'album_id'.*--item-column"):
        read(tmp_path, text)
    assert [each["item_id"] for each in read(tmp_path, text, item_column="id")] == ["1", "2"]
    assert read(tmp_path, "id,title,item_id\n1,Song A,900")[0]["item_id"] == "900"


def test_a_quote_in_a_tab_file_swallows_no_rows(tmp_path):
    text = 'id\ttitle\n11\t"Best of\n12\tBlue\n13\tSingle 12"\n'
    with pytest.raises(InputError, match=r"line 2.*--no-quotes"):
        read(tmp_path, text)
    titles = [each["title"] for each in read(tmp_path, text, quotes=False)]
    assert titles == ['"Best of', "Blue", 'Single 12"']
    assert len(read(tmp_path, text, quotes=True)) == 1


def test_an_item_with_a_row_for_each_category_gets_them_all(bayesrec, database, tmp_path):
    bayesrec("import", "items", saved(tmp_path, "id,category\nx1,Old"))
    between = "".join(f"{number},Other\n" for number in range(2 * CHUNK))
    bayesrec("import", "items", saved(tmp_path, f"id,category\nx1,A\nx1,B\n{between}x1,C\nx1,A"))
    with database.read() as connection:
        assert items.by_id(connection, ["x1"])["x1"].categories == ["A", "B", "C"]


def test_a_footer_is_not_taken_for_an_item(tmp_path):
    assert read(tmp_path, FORMS["MovieLens"] + "(2 rows)\n") == ITEMS


def test_an_unknown_header_is_not_taken_for_an_item(tmp_path):
    with pytest.raises(InputError, match=r"--item-column.*--no-header"):
        read(tmp_path, "Nummer,Bezeichnung\n1,Heat")
    assert len(read(tmp_path, "heat,Heat\nup,Up", header=False)) == 2


def test_items_are_stored_whole_or_not_at_all_and_empty_cells_change_nothing(
    bayesrec, database, tmp_path
):
    def catalogue():
        with database.read() as connection:
            return sorted(item[:4] for item in items.changed_since(connection, 0))

    path = saved(tmp_path, FORMS["MovieLens"] + f"3,{'x' * 1001},\n4,a\0b,\n")
    assert "line 5, column title" in bayesrec("import", "items", path, status=1).output
    bayesrec("import", "items", path, "--skip-bad-rows", "--dry-run")
    assert catalogue() == []
    bayesrec("import", "items", path, "--skip-bad-rows")
    changes = "id,title,genres,hidden\n01,Amélie,,Yes\n2,,(no genres listed),\n"
    bayesrec("import", "items", saved(tmp_path, changes))
    assert catalogue() == [("01", "Amélie", ["Comedy", "Romance"], True), ("2", "Heat", [], False)]
