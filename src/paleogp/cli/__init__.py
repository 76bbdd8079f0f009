"""The command line: options in, one workflow called, results written."""

from paleogp.cli.app import main

__all__ = ["main"]
