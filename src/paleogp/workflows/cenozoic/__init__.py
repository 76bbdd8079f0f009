"""`cenozoic`: the study of Whiteford et al. 2024, rebuilt from its input data."""
