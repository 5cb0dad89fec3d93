"""Finding a codebook by name or path, and laying it over the bundled one that it extends."""

from pathlib import Path
from typing import Any

from anes_platform.errors import UserError
from anes_platform.survey.codebook import Codebook
from anes_platform.yaml_files import Mistake, load_yaml, parse_yaml, suggest

FOLDER = Path(__file__).with_name("codebooks")
BUNDLED = ("anes2020", "anes2016")


def load_codebook(name_or_path: str | Path) -> Codebook:
    name = str(name_or_path)
    path = FOLDER / f"{name}.yaml" if name in BUNDLED else Path(name)
    if not path.is_file():
        raise UserError(
            f"There is no codebook {name}. Give the path of a YAML file, or a bundled codebook's "
            f"name. {suggest(name, BUNDLED)}"
        )
    return load_yaml(path, Codebook, prepare=_extended)


def _extended(data: Any) -> Any:
    if not isinstance(data, dict) or "extends" not in data:
        return data
    name = str(data.pop("extends"))
    if name not in BUNDLED:
        raise Mistake(f"{name!r} is not a bundled codebook. {suggest(name, BUNDLED)}", "extends")
    _, base = parse_yaml(FOLDER / f"{name}.yaml")
    return _overlay(base, data)


def _overlay(base: dict[str, Any], changes: dict[str, Any], *place: str) -> dict[str, Any]:
    """Merge mappings key by key. `null` removes a key."""
    merged = dict(base)
    for key, change in changes.items():
        if change is None:
            if key not in base:
                fix = suggest(key, base)
                raise Mistake(f"this is empty, and there is none to remove. {fix}", *place, key)
            del merged[key]
        elif isinstance(base.get(key), dict) and isinstance(change, dict):
            # Old phrases don't fit new codes, nor old strata a new weight: those start afresh.
            afresh = key == "design" or ("codes" in change and not _only_removes(change["codes"]))
            merged[key] = change if afresh else _overlay(base[key], change, *place, key)
        else:
            merged[key] = change
    return merged


def _only_removes(change: Any) -> bool:
    return isinstance(change, dict) and all(value is None for value in change.values())
