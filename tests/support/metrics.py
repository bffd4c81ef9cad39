from prometheus_client.parser import text_string_to_metric_families

from tests.support.service import bearer


class Scrape:
    """What Prometheus would see now."""

    def __init__(self, api):
        response = api.http.get("/metrics", headers=bearer("metrics"))
        assert response.status_code == 200
        families = text_string_to_metric_families(response.text)
        self.text, self.samples = response.text, [s for each in families for s in each.samples]

    def __call__(self, name, **labels):
        """The sum of the series that match."""
        named = (each for each in self.samples if each.name == f"bayesrec_{name}")
        return sum(each.value for each in named if labels.items() <= each.labels.items())

    def requests(self, **labels):
        return self("request_duration_seconds_count", **labels)
