"""Each job's options, defined once for the command line, Python and the study file."""
