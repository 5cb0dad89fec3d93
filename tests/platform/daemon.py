"""A real webserver and daemon, driven through the GraphQL calls that the UI makes."""

from contextlib import contextmanager, suppress

import requests

from anes_platform.defs.partitions import partition_key
from anes_platform.study import Cell
from tests.harness import ANES, background, free_port, wait_for

REPOSITORY = {"repositoryLocationName": "anes", "repositoryName": "__repository__"}


class Ui:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"

    def query(self, query, **variables):
        reply = requests.post(f"{self.url}/graphql", json={"query": query, "variables": variables})
        assert "errors" not in reply.json(), reply.text
        return next(iter(reply.json()["data"].values()))

    def assets(self):
        fields = """assetKey {path} description groupName dependencyKeys {path} partitionKeys
            freshnessStatusInfo {freshnessStatus}"""
        with suppress(requests.ConnectionError):
            nodes = self.query(f"{{assetNodes {{{fields}}}}}")
            return {node["assetKey"]["path"][0]: node for node in nodes}
        return {}

    def runs(self):
        fields = "runId status tags {key value} assetSelection {path}"
        runs = self.query(f"{{runsOrError {{... on Runs {{results {{{fields}}}}}}}}}")["results"]
        return [{**run, "tags": {tag["key"]: tag["value"] for tag in run["tags"]}} for run in runs]

    def messages(self, runs=None):
        query = """query($id: ID!) {logsForRun(runId: $id) {
            ... on EventConnection {events {... on MessageEvent {message}}}}}"""
        logs = [self.query(query, id=run["runId"])["events"] for run in runs or self.runs()]
        return [event["message"] for log in logs for event in log]

    def backfill(self, cells, assets=None):
        """From the asset graph if `assets` are named, else from the job's page."""
        target = (
            {"assetSelection": [{"path": [name]} for name in assets]}
            if assets
            else {
                "selector": {
                    "partitionSetName": "study_partition_set",
                    "repositorySelector": REPOSITORY,
                }
            }
        )
        keys = [str(partition_key(Cell(*cell))) for cell in cells]
        launched = self.query(
            """mutation($p: LaunchBackfillParams!) {launchPartitionBackfill(backfillParams: $p) {
                __typename ... on PythonError {message}}}""",
            p={"partitionNames": keys, **target},
        )
        assert launched["__typename"] == "LaunchBackfillSuccess", launched

    def ticks(self, name):
        query = """query($s: InstigationSelector!) {
            instigationStateOrError(instigationSelector: $s) {
            ... on InstigationState {ticks {status skipReason}}}}"""
        return self.query(query, s={**REPOSITORY, "name": name}).get("ticks", [])


@contextmanager
def serving(folder, command=None, **options):
    ui = Ui(port := free_port())
    command = [*(command or [*ANES, "ui", folder]), "--port", port]
    with background(command, folder.parent / "ui.log", **options):
        wait_for(ui.assets)
        yield ui
