"""The study, as a resource of every asset."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import dagster as dg

from anes_platform.defs.partitions import cells_of
from anes_platform.defs.recovery import alive
from anes_platform.pipeline.plan import Plan
from anes_platform.pipeline.publishing import sole_publisher
from anes_platform.study import Cell, Study


class StudyResource(dg.ConfigurableResource):
    folder: str

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator["StudyResource"]:
        with alive(Path(self.folder), context.run.run_id if context.run else "none"):
            yield self

    def open(self) -> Study:
        return Study.open(self.folder)

    def plan(self) -> Plan:
        return Plan(self.open())

    def plan_for(self, context: dg.AssetExecutionContext) -> tuple[Plan, list[Cell]]:
        plan = self.plan()
        return plan, cells_of(plan.study, set(context.partition_keys))

    def publishing(self) -> AbstractContextManager[Plan]:
        return sole_publisher(Path(self.folder))
