"""Likelihoods, what they constrain, the samplers and their diagnostics."""
