"""Reading a YAML config file."""

from pathlib import Path
from typing import Any

import yaml

from osseo.errors import InputError


def read_yaml(path: Path) -> dict[str, Any]:
    """A config file's content. A repeated key is refused, since YAML would keep only the last."""
    try:
        content = path.read_bytes()
        _refuse_repeats(yaml.compose(content, yaml.CSafeLoader), path)
        settings = yaml.load(content, yaml.CSafeLoader) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict):
        raise InputError(f"{path} must hold 'key: value' lines")
    return settings


def _refuse_repeats(node: yaml.Node | None, path: Path) -> None:
    if not isinstance(node, yaml.MappingNode):
        return
    seen = []
    for key, value in node.value:
        if key.value in seen:
            line = key.start_mark.line + 1
            raise InputError(f"{path}, line {line}: the key '{key.value}' is given twice")
        seen.append(key.value)
        _refuse_repeats(value, path)
