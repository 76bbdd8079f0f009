"""Registries name their entries as text, so that only the job that runs is imported."""

from importlib import import_module
from typing import Any


def resolve(reference: str) -> Any:
    """The object at `module:name`, where the module is inside paleogp and the name may have dots."""
    module, _, name = reference.partition(":")
    found = import_module(f"paleogp.{module}")
    for part in name.split("."):
        found = getattr(found, part)
    return found
