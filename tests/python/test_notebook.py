import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import bayesrec as package
from bayesrec.tables import as_ratings
from tests.support.camps import ITEMS, LIKES_A, camp_rows, rated_by


@pytest.fixture(scope="module")
def frame():
    return pd.DataFrame(camp_rows(), columns=["user_id", "item_id", "rating"])


@pytest.fixture(scope="module")
def model(frame):
    return package.fit(frame, rank=6, sweeps=60)


def listed(ratings):
    columns = (ratings.users, ratings.items, ratings.values.tolist())
    return [(ratings.user_ids[u], ratings.item_ids[i], r) for u, i, r in zip(*columns, strict=True)]


def test_options_reach_the_training(model):
    assert (model.report["options"]["rank"], model.scale) == (6, "1:5:1")


def test_lists_follow_taste_and_leave_out_what_is_rated(model):
    for who, rated in (("a1", rated_by("a1")), (LIKES_A, LIKES_A)):
        top = model.recommend(who, 3)["item_id"]
        assert [item[0] for item in top] == ["A"] * 3
        assert not set(top) & set(rated)
    assert len(model.recommend("a1", 100)["item_id"]) == len(ITEMS) - len(rated_by("a1"))


def test_pairs_keep_their_order_and_say_what_is_unknown(model):
    users, items = ["a1", "b1", "nobody", "a1"], ["A1", "A1", "A1", "nothing"]
    table = pd.DataFrame(model.predict(pd.Series(users), np.array(items), distribution=True))
    alone = [model.predict(*pair)["rating"].item() for pair in zip(users, items, strict=True)]
    assert table["rating"].tolist() == alone
    assert alone[0] > 3.5 > 2.5 > alone[1]
    assert table["new_user"].tolist() == [False, False, True, False]
    assert table["new_item"].tolist() == [False, False, False, True]
    assert np.allclose(table[[f"p_{level}" for level in range(1, 6)]].sum(axis=1), 1)
    assert pd.DataFrame(model.predict([], [])).empty


@pytest.mark.sqlite_only
def test_the_service_gives_the_same_answers_from_a_saved_model(
    model, tmp_path, bayesrec, empty_api
):
    model.save(tmp_path / "saved")
    empty_api.store(camp_rows())
    bayesrec("models", "add", tmp_path / "saved")
    served, own = empty_api.recommend("b2", n=5), model.recommend("b2", 5)
    for name in ("item_id", "rating", "std", "p_like"):
        assert [entry[name] for entry in served] == own[name].tolist()


def test_a_loaded_model_knows_users_only_by_their_ratings(model, frame, tmp_path):
    model.save(tmp_path)
    expected = model.predict("a1", ITEMS)["rating"].tolist()
    assert package.load(tmp_path, frame).predict("a1", ITEMS)["rating"].tolist() == expected
    bare = package.load(tmp_path)
    assert bare.predict(rated_by("a1"), ITEMS)["rating"].tolist() == expected
    with pytest.raises(ValueError, match="holds no users"):
        bare.recommend("a1")


def test_integer_ids_mean_their_digits():
    model = package.fit(np.array([7, 7, 8]), [1, 2, 1], [5, 1, 4], sweeps=10)
    for user in (7, "7", np.int32(7), 7.0):
        table = model.predict(user, np.int64(2))
        assert (table["new_user"].item(), table["new_item"].item()) == (False, False)
    assert model.predict("007", "2")["new_user"].item()


def test_a_real_frame_needs_no_renaming(real_data):
    ratings = as_ratings([pd.read_csv(real_data / "ml-latest-small" / "ratings.csv")], None)
    assert (len(ratings), len(ratings.user_ids), str(ratings.scale)) == (100_836, 610, "0.5:5:0.5")


def test_a_stray_value_does_not_stretch_the_scale(frame):
    with pytest.raises(ValueError, match="Nearly all ratings are on the scale 1:5:1"):
        package.fit(frame.assign(rating=[99, *frame["rating"][1:]]))


COLUMNS = {"user_id": [7, 7, 8], "item_id": ["x", "x", "y"], "rating": [5, 1, 4]}
DAYS = ["2020-03-02", "2020-03-01", "2020-03-01"]


@pytest.mark.parametrize(
    "times",
    [
        *([2, 1, 1], [None, 1, 1], DAYS, [None, *DAYS[1:]]),
        *(pd.to_datetime([None, *DAYS[1:]]), pd.to_datetime(DAYS, utc=True)),
    ],
)
@pytest.mark.parametrize("kind", [pd.DataFrame, pa.table, dict])
def test_every_kind_of_table_gives_the_latest_rating_of_a_pair(kind, times):
    table = kind(COLUMNS | {"timestamp": times})
    assert listed(as_ratings([table], None)) == [("7", "x", 5), ("8", "y", 4)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"user_id": [7, None, 8]}, "not nan"),
        ({"user_id": [7, 7.5, 8]}, "not 7.5"),
        ({"item_id": ["x", None, "y"]}, "text or a whole number"),
        ({"item_id": ["x", "", "y"]}, "1 to 256 characters"),
        ({"rating": [5, None, 4]}, "missing"),
        ({"rating": [5, "good", 4]}, "not a number"),
        ({"rating": [5, 6, 4]}, "not on the scale"),
        ({"timestamp": ["soon", "later", "never"]}, "not a date"),
        ({"Rating": [1, 2, 3], "RATING": [1, 2, 3]}, "Cannot tell"),
    ],
)
def test_bad_ratings_are_refused(change, message):
    with pytest.raises(ValueError, match=message):
        package.fit(pd.DataFrame(COLUMNS | change), scale="1:5:1")


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda model: model.recommend("a1", strategy="sage"), "strategy must be"),
        (lambda model: model.recommend("a1", 0), "at least 1"),
        (lambda model: model.recommend({"A1": 9}), "not on the scale"),
        (lambda model: model.predict("a1", "A1", level=90), "between 0 and 1"),
        (lambda model: model.predict(["a1"], ["A1", "A2"]), "1 users for 2 items"),
        (lambda _: package.fit([1, 2], [1, 2]), "Give a data frame"),
        (lambda _: package.fit(np.ones((4, 3))), "Pass each column"),
        (lambda _: package.fit([], [], []), "no ratings"),
        (lambda _: package.fit([1, 2], [1], [5, 4]), "differ in length"),
    ],
)
def test_bad_requests_are_refused(model, ask, message):
    with pytest.raises(ValueError, match=message):
        ask(model)
