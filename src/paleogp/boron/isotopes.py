"""From a shell's δ11B to borate, and from borate to pH."""

import numpy as np

from paleogp.arrays import Floats

MODERN_SEAWATER = 39.61
EPSILON = 27.2
_STANDARD_RATIO = 4.04367  # 11B/10B of NIST SRM 951


def borate_from_shell(d11b: Floats, slope: Floats, intercept: Floats, seawater: Floats) -> Floats:
    """Invert a calibration, shell = slope · borate + intercept, after moving its intercept to this seawater."""
    return (d11b - intercept - (MODERN_SEAWATER - seawater) * (slope - 1)) / slope


def hydrogen_ion(borate: Floats, seawater: Floats, kb: Floats, epsilon: Floats | float = EPSILON) -> Floats:
    """[H+] from the exact balance of 11B atoms. NaN where borate is outside the range that the seawater allows."""
    of_borate, of_total = _STANDARD_RATIO * (1 + borate / 1000), _STANDARD_RATIO * (1 + seawater / 1000)
    of_acid = of_borate * (1 + epsilon / 1000)
    # With abundances A = R/(1 + R), [acid]/[borate] = (A_total − A_borate)/(A_acid − A_total).
    above, below = of_total - of_borate, of_acid - of_total
    return kb * above * (1 + of_acid) / (np.where((above > 0) & (below > 0), below, np.nan) * (1 + of_borate))
