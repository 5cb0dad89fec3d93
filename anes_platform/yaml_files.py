"""YAML files read into pydantic models, with each mistake's line, place and likely fix.

Every scalar is read as the text that was typed, and the model's types convert it. So `No`, `010`,
`1.50` and `2020-11-03` stay as written wherever the model expects text.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, ClassVar, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from anes_platform.errors import UserError

M = TypeVar("M", bound=BaseModel)
Place = tuple[str | int, ...]

MAX_BYTES = 5_000_000
MISTAKES_SHOWN = 8
CHOICES_SHOWN = 30
MERGE_TAG = "tag:yaml.org,2002:merge"
QUOTING = "Text that holds ': ' or starts with a symbol such as { [ * needs quotes around it."
EXPECTED = {
    "string": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "list": "a list, such as [a, b]",
    "tuple": "a list, such as [a, b]",
    "dict": "indented `key: value` lines",
    "model": "indented `key: value` lines",
}


class Mistake(ValueError):
    """Raised by a validator to point at a `place` inside the model that it checks."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place = place


class _TextLoader(yaml.CSafeLoader):
    yaml_implicit_resolvers: ClassVar = {  # type: ignore[misc]
        **{
            first: [("tag:yaml.org,2002:null", re.compile(r"(~|null|)$"))]
            for first in ("~", "n", "")
        },
        "<": [(MERGE_TAG, re.compile("<<$"))],
    }

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        """Refuse a repeated key, before `<<` merges in the keys that may be overridden."""
        seen: dict[str, yaml.Node] = {}
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                continue
            name = re.sub(r"^(-?)0*(\d+)(\.0*)?$", r"\1\2", key.value)  # 01 and 1 are one code
            if (first := seen.setdefault(name, key)) is not key:
                line = first.start_mark.line + 1
                problem = f"{key.value!r} is already given on line {line}. Keep one of the two."
                raise _RepeatedKey(problem=problem, problem_mark=key.start_mark)
        super().flatten_mapping(node)
        # Overridden keys go, or a mapping that is merged again would seem to repeat them.
        node.value = list({str(key.value): (key, value) for key, value in node.value}.values())


class _RepeatedKey(yaml.MarkedYAMLError):
    pass


class _Dumper(yaml.CSafeDumper):
    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> Any:
        """Keep a list of numbers on one line."""
        numbers = all(isinstance(item, int | float) for item in sequence)
        return super().represent_sequence(tag, sequence, flow_style=numbers)


def load_yaml(path: str | Path, model: type[M], prepare: Callable[[Any], Any] | None = None) -> M:
    """Read a file as `model`. `prepare` may rewrite the plain data first, or raise a `Mistake`."""
    root, data = parse_yaml(Path(path))
    try:
        return model.model_validate(prepare(data) if prepare else data)
    except Mistake as mistake:
        mistakes = [(mistake.place, str(mistake))]
    except ValidationError as error:
        mistakes = list(_explain(error.errors(), model))
    lines = [_located(path, root, place) + message for place, message in mistakes]
    if len(lines) > MISTAKES_SHOWN:
        lines[MISTAKES_SHOWN:] = [f"... and {len(lines) - MISTAKES_SHOWN} more."]
    raise UserError("\n".join(lines))


def parse_yaml(path: Path) -> tuple[yaml.Node | None, Any]:
    """A file's syntax tree, which knows the lines, and its plain data."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is over the {MAX_BYTES // 10**6} MB limit for a YAML file.")
        loader = _TextLoader(path.read_bytes())
        root = loader.get_single_node()
        return root, (loader.construct_document(root) if root else None) or {}
    except OSError as error:
        raise UserError(f"Can't read {path}: {error.strerror}. Check the path.") from None
    except yaml.MarkedYAMLError as error:
        where = f"{path}, line {error.problem_mark.line + 1}" if error.problem_mark else path
        if isinstance(error, _RepeatedKey):
            raise UserError(f"{where}: {error.problem}") from None
        begun = f" begun on line {error.context_mark.line + 1}" if error.context_mark else ""
        context = f" ({error.context}{begun})" if error.context else ""
        raise UserError(
            f"{where}: this is not valid YAML: {error.problem}{context}. "
            f"Indent with spaces, and line up keys of one level. {QUOTING}"
        ) from None
    except yaml.YAMLError:
        raise UserError(f"{path} is not UTF-8 text. Save it with the UTF-8 encoding.") from None


def dump_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


def suggest(word: str, choices: Iterable[str]) -> str:
    """What to say after "Unknown ...": the nearest choice, and all of them if they are few."""
    names = list(choices)
    nearest = _nearest(word, names)
    guess = f"Did you mean {nearest!r}? " if nearest else ""
    more = f" and {len(names) - CHOICES_SHOWN:,} more" if len(names) > CHOICES_SHOWN else ""
    return f"{guess}Choose from {', '.join(names[:CHOICES_SHOWN])}{more}."


def _nearest(word: str, names: Sequence[str]) -> str | None:
    folded = {name.casefold(): name for name in names}
    return next((folded[near] for near in get_close_matches(word.casefold(), folded, n=1)), None)


def _explain(errors: list[ErrorDetails], model: type[BaseModel]) -> Iterator[tuple[Place, str]]:
    unknown = [error["loc"] for error in errors if error["type"] == "extra_forbidden"]
    meant = {(*at[:-1], _nearest(str(at[-1]), _keys_at(model, at[:-1]))) for at in unknown}
    for error in errors:
        place, kind, given = error["loc"], error["type"], error["input"]
        if kind == "extra_forbidden":
            yield place, f"unknown key. {suggest(str(place[-1]), _keys_at(model, place[:-1]))}"
        elif kind == "missing":
            if place not in meant:  # a misspelt key is one mistake, not two
                yield place, "this is required. Add it."
        elif kind == "value_error":
            cause = error["ctx"]["error"]
            yield (*place, *getattr(cause, "place", ())), str(cause)
        elif kind.endswith(("_type", "_parsing")) and kind.split("_")[0] in EXPECTED:
            found = "nothing" if given is None else f"{given!r:.60}"
            hint = f" {QUOTING}" if kind == "string_type" and given is not None else ""
            if place[-1:] == ("[key]",):
                hint = " Inside { }, text that holds a comma needs quotes around it."
            yield place, f"expected {EXPECTED[kind.split('_')[0]]}, but found {found}.{hint}"
        elif kind != "default_factory_not_called":
            yield place, f"{error['msg']}. Found {given!r:.60}."


def _keys_at(model: type[BaseModel], place: Place) -> list[str]:
    """The keys of the model nested at `place`, whose other steps index lists and dictionaries."""
    for step in place:
        if field := model.model_fields.get(str(step)):
            model = next(_models_in(field.annotation), model)
    return list(model.model_fields)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _located(path: str | Path, node: yaml.Node | None, place: Place) -> str:
    """The message's opening: the file, the line of the deepest step that it has, and the place."""
    steps = [str(step) for step in place if step != "[key]"]
    line = 0
    for step in steps:
        children = {}
        if isinstance(node, yaml.MappingNode):
            children = {key.value: (key, value) for key, value in node.value}
        elif isinstance(node, yaml.SequenceNode):
            children = {str(index): (item, item) for index, item in enumerate(node.value)}
        if step not in children:
            break
        key, node = children[step]
        line = key.start_mark.line
    return f"{path}, line {line + 1}{', at ' if steps else ''}{'.'.join(steps)}: "
