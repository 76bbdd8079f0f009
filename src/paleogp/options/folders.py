"""The options of the jobs that fill a folder: `demo`, `cenozoic` and `run`."""

from typing import Any, Literal

from pydantic import Field

from paleogp.options.base import Options, SeededOptions


class DemoOptions(Options):
    """The demo has no options."""


class CenozoicOptions(SeededOptions):
    """The options of `cenozoic`."""

    reading: Literal["published", "strict"] = Field(
        default="published",
        title="published|strict",
        description="The reading that the supplements hold: what the authors' code does, or what their text says.",
    )
    draws: int = Field(default=10_000, ge=100, le=30_000, title="N", description="Number of draws of each curve.")
    draw_sheets: bool = Field(
        default=True, description="Write the worksheets of draws, which are large. d11bsw.nc has seawater's anyway."
    )


class RunOptions(Options):
    """The options of `run`. Everything that shapes the result is in the study file."""

    check: bool = Field(default=False, description="Check the study file and its tables, and compute nothing.")


class StudyOptions(SeededOptions):
    """The top level of a study file. Each section holds a `table` and the options of its job."""

    title: str = Field(default="Study", min_length=1, description="The report's title.")
    description: str = Field(default="", description="A paragraph to open the report.")
    output: str | None = Field(
        default=None, min_length=1, description="The folder to write. Left out, NAME-results beside NAME.toml."
    )
    draws: int = Field(default=10_000, ge=100, le=200_000, description="Number of joint draws.")
    temperature: dict[str, Any] | None = Field(default=None, description="The options of curve, for temperature.")
    seawater: dict[str, Any] | None = Field(default=None, description="The options of curve, for seawater δ11B.")
    ph: dict[str, Any] = Field(description="The options of ph.")
