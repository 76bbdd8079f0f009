"""A quick part of the simulation-based calibration. `benchmarks/calibration.py` runs all of it."""

from curve_oracles import SCENARIOS, simulated_ranks, uniformity

GIVEN = [scenario for scenario in SCENARIOS if not scenario.startswith("inferred")]
INFERRED = [scenario for scenario in SCENARIOS if scenario.startswith("inferred")]


def test_ranks_are_uniform_with_given_hyperparameters():
    assert uniformity([simulated_ranks(scenario, seed) for scenario in GIVEN for seed in range(12)]) > 0.01


def test_ranks_are_uniform_with_inferred_hyperparameters():
    assert uniformity([simulated_ranks(scenario, seed) for scenario in INFERRED for seed in range(8)]) > 0.01


def test_errors_that_are_understated_fail_the_same_check():
    wrong = [simulated_ranks(scenario, seed, claimed=0.5) for scenario in ("normal", "student") for seed in range(60)]
    assert uniformity(wrong) < 0.001
