"""What a person at a terminal sees: messages, progress bars and a short table."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Timer
from typing import TYPE_CHECKING

from paleogp.progress import Update

if TYPE_CHECKING:
    import pandas as pd
    from rich.progress import Progress

_QUIET_SECONDS = 0.7
_PREVIEW_ROWS = 20


def say(*lines: str) -> None:
    """Print messages to standard error."""
    for line in lines:
        print(line, file=sys.stderr)


@cache
def _display() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)


@contextmanager
def progress_bar(description: str) -> Iterator[Update]:
    """A bar on a terminal, for a task that turns out to be slow. Tasks may nest."""
    if not sys.stderr.isatty():
        yield lambda _share: None
        return
    display = _display()
    task = display.add_task(description, total=None, visible=False)

    def appear() -> None:
        display.update(task, visible=True)
        display.start()

    timer = Timer(_QUIET_SECONDS, appear)
    timer.start()
    try:
        yield lambda share: display.update(task, total=1, completed=share)
    finally:
        timer.cancel()
        timer.join()
        display.remove_task(task)
        if not display.tasks and display.live.is_started:
            display.stop()


def show_table(frame: "pd.DataFrame") -> None:
    """Print the two ends of a table, as wide as the terminal."""
    text = frame.to_string(
        index=False,
        na_rep="",
        max_rows=_PREVIEW_ROWS,
        max_cols=max(shutil.get_terminal_size().columns // 10, 4),
        max_colwidth=24,
        float_format=lambda number: f"{number:.6g}",
    )
    print(text)
    say(f"{len(frame):,} rows. Add -o FILE.csv or -o FILE.xlsx for the whole table, or -o FILE.html for a report.")
