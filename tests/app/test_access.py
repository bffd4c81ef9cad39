import pytest

from app.errors import UnauthorisedError
from app.keys import Keyring, admin_key_file
from app.settings import load_settings
from tests.support.service import bearer

REQUESTS = {
    "read": ("GET", "/v1/users/a1/recommendations"),
    "write": ("DELETE", "/v1/users/a1/ratings/Z"),
    "admin": ("GET", "/v1/admin/models"),
}


@pytest.mark.parametrize(
    ("role", "allowed"),
    [("read", 1), ("write", 2), ("admin", 3), ("metrics", 0)],
)
def test_each_key_includes_the_ones_before_it(api, role, allowed):
    replies = [api.http.request(*each, headers=bearer(role)) for each in REQUESTS.values()]
    assert all(reply.is_success for reply in replies[:allowed])
    assert all(reply.status_code == 403 for reply in replies[allowed:])


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer wrong", "Basic test-admin-key"])
def test_only_health_is_open(api, header):
    for path, operations in api.get("/openapi.json")["paths"].items():
        for method in operations:
            status = api.http.request(method, path, headers={"Authorization": header}).status_code
            assert status == (200 if path in ("/healthz", "/readyz") else 401), path


def test_several_keys_allow_rotation(settings, monkeypatch):
    monkeypatch.setenv("BAYESREC_READ_KEY", "old, new")
    keys = Keyring(load_settings())
    keys.check(b"Bearer old", "read")
    keys.check(b"bearer new", "read")
    with pytest.raises(UnauthorisedError):
        keys.check(b"Bearer old, new", "read")


def test_with_no_admin_key_one_is_made_and_kept_for_the_owner(database, monkeypatch):
    monkeypatch.delenv("BAYESREC_ADMIN_KEY")
    settings = load_settings()
    Keyring(settings)
    key = admin_key_file(settings).read_bytes()
    Keyring(settings).check(b"Bearer " + key, "admin")
    assert admin_key_file(settings).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("path", "status", "names"),
    [
        ("/v1/users/a1/recommendations?count=3", 422, "query.count"),
        ("/v1/users/a1/recommendations?n=1001", 422, "1000"),
        ("/v1/users/%FF/recommendations", 422, "path.user_id"),
        ("/v1/predict?user_id=a1", 422, "query.item_id"),
        ("/v1/admin/jobs/99", 404, "99"),
        ("/nowhere", 404, "Not Found"),
    ],
)
def test_errors_are_problem_details(api, path, status, names):
    response = api.http.get(path)
    assert response.headers["content-type"] == "application/problem+json"
    assert response.status_code == response.json()["status"] == status
    assert names in response.json()["detail"]
