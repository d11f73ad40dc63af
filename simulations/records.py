"""The JSON file in which a command gives its numbers, and says how it got them."""

import json
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any


def record(hashes: Mapping[str, str], parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {"viewchain": version("viewchain"), "input_sha256": hashes, "parameters": parameters}


def write_json(path: Path, numbers: Mapping[str, Any]) -> None:
    path.write_text(json.dumps(numbers, indent=2, allow_nan=False), "utf-8")
