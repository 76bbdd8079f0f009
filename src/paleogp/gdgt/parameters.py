"""A calibration as named arrays, and back."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, get_type_hints

import numpy as np
from numpy.typing import NDArray

from paleogp.gdgt.calibration import THERMOMETERS, Calibration
from paleogp.gdgt.thermometer import Thermometer


def to_arrays(part: Any, prefix: str = "") -> dict[str, NDArray[Any]]:
    """The numbers of nested dataclasses, under names such as `thermometer.scope.warmest`."""
    if not is_dataclass(part):
        return {prefix.rstrip("."): np.asarray(part)}
    nested = (to_arrays(getattr(part, field.name), f"{prefix}{field.name}.") for field in fields(part))
    return {name: array for arrays in nested for name, array in arrays.items()}


def from_arrays(model: str, arrays: Mapping[str, NDArray[Any]]) -> Calibration:
    """The calibration of the thermometer that is named `model`."""

    def build(kind: Any, prefix: str) -> Any:
        kind = THERMOMETERS[model] if kind is Thermometer else kind
        if not is_dataclass(kind):
            array = arrays[prefix.rstrip(".")]
            return kind(array) if kind in (bool, int, float) else array
        hints = get_type_hints(kind)
        return kind(*(build(hints[field.name], f"{prefix}{field.name}.") for field in fields(kind)))  # type: ignore[operator]

    return build(Calibration, "")
