"""The command line: options in, one workflow called, results written."""
