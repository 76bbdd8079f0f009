"""Reading tables, recognising columns, writing results and fetching datasets."""
