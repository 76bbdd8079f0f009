"""Build the commands from the registry of jobs and their options."""

import gc
import inspect
import io
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, get_origin

import typer

from paleogp.caller import COMMAND_LINE, called_by, flag
from paleogp.cli.jobs import JOBS, Job
from paleogp.console import SPELL_OUT
from paleogp.errors import InputError, PaleoGPError
from paleogp.lazy import resolve
from paleogp.version import __version__

_FORMATS = (
    "A file to write; it may repeat. The extension picks the format: .csv, .xlsx, .nc, .html, .png, .svg or .pdf."
)


def _parameters(job: Job) -> Iterator[tuple[str, Any, Any]]:
    """The name, type and declaration of each parameter. Values stay text, for the job's options to check."""
    from paleogp.options.base import spell
    from paleogp.options.proxy import ProxyChoice

    if job.argument:
        optional = job.argument.startswith("[")
        yield (
            "argument",
            str | None,
            typer.Argument(None if optional else ..., metavar=job.argument, show_default=False),
        )
    default = ... if job.needs_output else job.default_output
    if job.output == "files":
        yield "output", list[str] | None, typer.Option(default, "-o", "--output", metavar="FILE", help=_FORMATS)
    elif job.output == "folder":
        yield "output", str | None, typer.Option(default, "-o", "--output", metavar="DIR", help="The folder to write.")
    options = resolve(job.options)
    # The proxies are slow to import, so only a job that takes one asks for theirs.
    fields = (
        resolve("proxies.registry:option_fields")(options) if issubclass(options, ProxyChoice) else options.offered()
    )
    shared = resolve("options.base:TableOptions").model_fields
    for name in sorted(fields, key=lambda name: name in shared):
        field = fields[name]
        if field.annotation in (bool, bool | None):
            switch = f"{flag(name)}/{flag('no_' + name)}" if field.default is not False else flag(name)
            yield name, bool | None, typer.Option(None, switch, help=field.description, show_default=False)
        else:
            kind = list[str] | None if get_origin(field.annotation) in (list, dict) else str | None
            shown = "" if field.is_required() else spell(field.get_default(call_default_factory=True))
            text = (field.description or "") + (f" [default: {shown}]" if shown not in ("", "None") else "")
            metavar = field.title or name.upper()
            yield name, kind, typer.Option(None, flag(name), metavar=metavar, help=text, show_default=False)


def _command(job: Job, chosen: bool) -> Callable[..., None]:
    def command(argument: str | None = None, output: Any = None, **values: Any) -> None:
        from paleogp.cli.execute import execute

        outputs = [output] if isinstance(output, str) else output or []
        try:
            with called_by(COMMAND_LINE):
                execute(job, argument, outputs, {name: one for name, one in values.items() if one not in (None, [])})
        except KeyboardInterrupt:
            raise PaleoGPError("interrupted") from None

    parameters = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=kind, default=declaration)
        for name, kind, declaration in (_parameters(job) if chosen else ())
    ]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _show_version(asked: bool) -> None:
    if asked:
        print(f"paleogp {__version__}")
        raise typer.Exit


def build_app(arguments: Sequence[str]) -> typer.Typer:
    """The application. Only the command that `arguments` name gets its options, which are slow to import."""
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

    @app.callback(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
    def paleogp(
        version: bool = typer.Option(
            False, "--version", callback=_show_version, is_eager=True, help="Show the version."
        ),
    ) -> None:
        """Past ocean temperature, pH and CO2 from geochemical proxies."""

    for job in JOBS:
        app.command(job.name, help=job.summary, short_help=job.summary)(_command(job, job.name in arguments[:2]))
    return app


def _fail(message: object, status: int) -> int:
    print("error:", " ".join(str(message).splitlines()), file=sys.stderr)
    return status


def run(arguments: Sequence[str]) -> int:
    """Run one command, and give its exit status. `PALEOGP_DEBUG=1` shows the traceback of an unexpected error."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=SPELL_OUT)
    try:
        return build_app(arguments)(list(arguments) or ["--help"], prog_name="paleogp", standalone_mode=False) or 0
    except PaleoGPError as error:
        return _fail(error, 2 if isinstance(error, InputError) else 1)
    except MemoryError:
        return _fail("out of memory; ask for fewer draws, a coarser grid or fewer rows", 1)
    except Exception as error:
        if hasattr(error, "format_message"):
            return _fail(f"{error.format_message()} See --help.", 2)
        if os.environ.get("PALEOGP_DEBUG"):
            raise
        return _fail(f"unexpected {type(error).__name__}: {error}; set PALEOGP_DEBUG=1 to see where", 1)


def main() -> None:
    """The `paleogp` command."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unwind, so that scratch files are removed.
    gc.set_threshold(20_000)  # At the default, searching the libraries' objects for cycles adds 0.3 s to a curve.
    sys.exit(run(sys.argv[1:]))
