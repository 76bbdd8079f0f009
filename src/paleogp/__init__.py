"""Past ocean temperature, pH and CO2 from geochemical proxies."""

from typing import TYPE_CHECKING, Any

from paleogp.errors import ConvergenceError, InputError, PaleoGPError
from paleogp.lazy import resolve
from paleogp.version import __version__

if TYPE_CHECKING:
    from paleogp.workflows.load import load as load

# The module of each public name. It is imported on first use, so that the command starts quickly.
_PUBLIC = {
    "load": "workflows.load",
}
__all__ = ["ConvergenceError", "InputError", "PaleoGPError", "__version__", *_PUBLIC]


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'paleogp' has no attribute {name!r}")
    return resolve(f"{_PUBLIC[name]}:{name}")


def __dir__() -> list[str]:
    return __all__
