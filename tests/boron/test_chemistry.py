"""The carbonate system against kgen, cbsyst and PyCO2SYS, and the names of species."""

import json
import runpy
from importlib.resources import files
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from paleogp.boron import histories
from paleogp.boron.carbonate import dissolved_co2, in_air
from paleogp.boron.constants import RANGES, Water, constants
from paleogp.boron.isotopes import hydrogen_ion
from paleogp.boron.species import calibration_named, calibration_of

SCRIPT = Path(__file__).parents[2] / "scripts" / "build_constants.py"


def waters(count, **ranges):
    generator = np.random.default_rng(1)
    return Water(*(generator.uniform(*ends, count) for ends in (RANGES | ranges).values()))


@pytest.mark.parametrize("depth", [(0, 0), (0, 6000)])
def test_the_shipped_constants_are_kgens_exact_ones(depth):
    water = waters(2000, depth=depth)
    exact = runpy.run_path(str(SCRIPT))["exact_logs"](water)
    np.testing.assert_allclose(np.log(constants(water)).T, exact, atol=8e-4, rtol=0)


def test_the_script_rebuilds_the_shipped_weights():
    shipped = json.loads((files("paleogp") / "data" / "seawater_constants.json").read_text())
    rebuilt = runpy.run_path(str(SCRIPT))["build"](shipped)
    np.testing.assert_allclose(rebuilt["weights"], shipped["weights"], atol=1e-6)


def test_ph_and_co2_agree_with_cbsyst_in_any_seawater():
    import cbsyst

    water = waters(300, temperature=(1, 39), salinity=(30, 40), mg=(25, 60), ca=(8, 30), depth=(0, 4000))
    generator = np.random.default_rng(2)
    seawater = generator.uniform(36, 42, 300)
    borate, k = seawater - generator.uniform(18, 26, 300), constants(water)
    theirs = cbsyst.CBsys(
        dBO4=borate, dBT=seawater, alphaB=1.0272, TA=2330.0, BT=432.6 * water.salinity / 35, T_in=water.temperature,
        S_in=water.salinity, P_in=water.depth / 10, Mg=water.mg / 1000, Ca=water.ca / 1000,
    )  # fmt: skip
    hydrogen = hydrogen_ion(borate, seawater, k.kb)
    np.testing.assert_allclose(-np.log10(hydrogen), theirs["pHtot"], atol=5e-4)
    pco2 = in_air(dissolved_co2(hydrogen, "alkalinity", 2330.0, k, water), k, water)[0]
    np.testing.assert_allclose(pco2, theirs["pCO2"], rtol=4e-3)  # At depth it also converts K0 between pH scales.


@pytest.mark.parametrize(("parameter", "result"), [("alkalinity",) * 2, ("dic",) * 2, ("omega", "saturation_calcite")])
def test_co2_agrees_with_pyco2sys_in_modern_seawater(parameter, result):
    import PyCO2SYS

    water = waters(300, temperature=(-2, 40), salinity=(20, 43), mg=(52.8171,) * 2, ca=(10.2821,) * 2)
    ph, k = np.linspace(7, 8.7, 300), constants(water)
    theirs = PyCO2SYS.sys(
        par1=2330, par1_type=1, par2=ph, par2_type=3, temperature=water.temperature, salinity=water.salinity,
        pressure=water.depth, opt_k_carbonic=10, opt_total_borate=2,
    )  # fmt: skip
    pco2, xco2 = in_air(dissolved_co2(10**-ph, parameter, theirs[result], k, water), k, water)
    np.testing.assert_allclose(pco2, theirs["pCO2"], rtol=3e-3)
    np.testing.assert_allclose(xco2, theirs["xCO2"], rtol=3e-3)


def test_what_is_impossible_has_no_number():
    water = Water(*np.array([[25.0], [35], [53], [10], [0]]))
    k = constants(water)
    assert list(np.isnan(hydrogen_ion(np.array([12, 12.2, 39.5, 39.7]), 39.61, k.kb))) == [True, False, False, True]
    assert np.isnan(dissolved_co2(np.array([1e-11]), "alkalinity", 2330.0, k, water))


@pytest.mark.parametrize(
    ("calibration", "names"),
    [
        ("rubMCICPMS", "G. ruber|G.ruber (w)|Globigerinoides ruber white (sensu stricto)|G_RUBER s.s.|Gs. ruber albus"),
        ("triMCICPMS", "T. trilobus|Globigerinoides sacculifer |T. sacculifer (w/o sac)|G. triloba|G. praebulloides"),
        ("orbMCICPMS", "O. universa|Orbulina universa 500-600 µm|Orbulina universa d'Orbigny, 1839"),
        ("bulMCICPMS", "G. bulloides|Globigerina bulloides"),
        (
            None,
            "G. pseudopraebulloides|Pullenia bulloides|G. ruber pink|G. ruber + T. trilobus|Various||A. praetopilensis",
        ),
    ],
)
def test_species_names(calibration, names):
    assert {name: calibration_of(name) for name in names.split("|")} == dict.fromkeys(names.split("|"), calibration)


def test_the_shipped_coefficients_are_the_published_ones(published):
    sheets = pd.read_excel(published / "Rae_2021_Boron_Data_Input.xlsx", None, engine="calamine")
    for row in sheets["calibrations"].dropna(subset="name").itertuples():
        assert calibration_named(row.name)[1:] == pytest.approx((row.m, row.c))
    seawater, ions = sheets["d11Bsw"], sheets["Mg_Ca_sw"]
    envelope = histories.rae_seawater(3).at(seawater["age"].to_numpy()).T
    np.testing.assert_allclose(envelope, seawater[["d11Bsw_low", "d11Bsw", "d11Bsw_high"]], atol=1e-4)
    ours = np.array([histories.magnesium(ions["age"], 0)[0], *histories.calcium(ions["age"])]).T
    np.testing.assert_allclose(ours, ions[["Mg", "Ca", "Ca_down", "Ca_up"]], atol=1e-4)
