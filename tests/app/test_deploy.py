"""The alert rules and the dashboard ask only for what a server gives."""

import json
import re

from prometheus_client.parser import text_string_to_metric_families

from bench.support.processes import ROOT, wait_for
from tests.support.scene import watching

SELECTOR = re.compile(r"\b((?:watchword|process)_\w+)(?:\{([^}]*)\})?")
# Prometheus adds `job`, and a dashboard's variables begin with a dollar.
FIXED_LABEL = re.compile(r'\b(?!job\b)(\w+)="([^"$]*)"')


def dashboard_queries():
    dashboard = json.loads((ROOT / "deploy/dashboard.json").read_text())
    targets = [target["expr"] for panel in dashboard["panels"] for target in panel.get("targets", [])]
    return "\n".join(targets + [variable["query"] for variable in dashboard["templating"]["list"]])


def test_every_series_that_they_name_is_served(serve, postgres, whisper_tiny, rtsp):
    cameras = {"gate": watching(rtsp.url("h264"))}
    server = serve(database=postgres.create(), speech={"model": str(whisper_tiny)}, cameras=cameras)
    wait_for(lambda: server.get("/api/v1/stats")["cameras"], "the node to take the camera")
    families = text_string_to_metric_families(server.http.get("/metrics").text)
    served = [sample for family in families for sample in family.samples]

    def is_served(name, matchers):
        wanted = set(FIXED_LABEL.findall(matchers))
        return any(sample.name == name and wanted <= set(sample.labels.items()) for sample in served)

    for queries in [(ROOT / "deploy/alerts.yml").read_text(), dashboard_queries()]:
        selectors = SELECTOR.findall(queries)
        assert selectors
        assert [selector for selector in selectors if not is_served(*selector)] == []
