"""`run`: a whole study from one file."""
