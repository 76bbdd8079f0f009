"""The public functions, one module per job: a table in, a result out."""
