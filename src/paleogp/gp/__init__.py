"""Gaussian-process algebra: kernels, conditioning, bases and coregionalisation."""
