"""Simulation-based calibration of `curve`: over records drawn from the model, the truth's rank must be uniform.

Usage: python benchmarks/calibration.py [RECORDS]
"""

import sys
from pathlib import Path

import numpy as np
from harness import show

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from curve_oracles import SCENARIOS, simulated_ranks, uniformity


def main(records=200):
    for scenario in SCENARIOS:
        ranks = [simulated_ranks(scenario, seed) for seed in range(records)]
        covered = np.mean([abs(rank - 0.5) < 0.475 for record in ranks for rank in record.values()])
        # Fifteen scenarios share a false-alarm rate of 5%.
        show(f"{scenario}: p of uniform ranks (95% intervals cover {covered:.3f})", uniformity(ranks), at_least=0.003)
    wrong = [simulated_ranks("normal", seed, claimed=0.5) for seed in range(records)]
    show("control, with errors understated by half: p of uniform ranks", uniformity(wrong), at_most=0.003)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
