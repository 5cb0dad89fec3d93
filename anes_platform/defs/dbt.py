"""dbt's models as assets, and its tests as their checks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from graphlib import TopologicalSorter
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator, DbtProject, dbt_assets

from anes_platform.defs.conventions import check_results
from anes_platform.defs.resources import StudyResource
from anes_platform.pipeline.checks import Verdict
from anes_platform.storage import dbt

Producers = Mapping[str, Sequence[dg.AssetKey]]


class Translator(DagsterDbtTranslator):
    """Replaces each dbt source by the assets that fill it, of which there may be several."""

    def __init__(self, producers: Producers) -> None:
        super().__init__()
        self._producers = producers

    def get_asset_key(self, dbt_resource_props: Mapping[str, Any]) -> dg.AssetKey:
        if dbt_resource_props["resource_type"] == "model":
            return dg.AssetKey(dbt_resource_props["name"])
        return super().get_asset_key(dbt_resource_props)

    def get_description(self, dbt_resource_props: Mapping[str, Any]) -> str:
        return dbt_resource_props["description"]

    def get_asset_spec(
        self, manifest: Mapping[str, Any], unique_id: str, project: DbtProject | None
    ) -> dg.AssetSpec:
        spec = super().get_asset_spec(manifest, unique_id, project)
        upstream = [dep.asset_key for dep in spec.deps]
        deps = [key for dep in upstream for key in self._producers.get(dep.to_user_string(), [dep])]
        return spec.replace_attributes(deps=list(dict.fromkeys(deps)))


def dbt_layer(
    layer: str, producers: Producers, build: Callable[[StudyResource], object]
) -> dg.AssetsDefinition:
    """A layer is built whole, and only when its inputs have changed."""

    @dbt_assets(
        manifest=dbt.manifest(),
        select=f"fqn:{layer}",
        name=f"dbt_{layer}",
        dagster_dbt_translator=Translator(producers),
    )
    def assets(context: dg.AssetExecutionContext, study: StudyResource) -> Iterator:
        try:
            build(study)
        except dbt.BuildError as error:
            tested = {o.name: Verdict(o.status == "pass", o.message) for o in error.outcomes}
            yield from check_results(context, tested)
            raise
        specs = context.assets_def.specs_by_key
        upstream = {key: [dep.asset_key for dep in spec.deps] for key, spec in specs.items()}
        for key in TopologicalSorter(upstream).static_order():
            if key in context.selected_asset_keys:
                yield dg.MaterializeResult(asset_key=key)
        # A build is kept only if every test passed.
        passed = {spec.name: Verdict(True, "") for spec in context.assets_def.check_specs}
        yield from check_results(context, passed)

    return assets
