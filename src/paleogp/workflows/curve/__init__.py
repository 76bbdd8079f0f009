"""A curve through time from constraints of any kind."""
