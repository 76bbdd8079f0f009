"""GDGT compositions, zeros, thermometers, indices, diffusion maps and scores."""
