"""The `ph` job: boron isotopes to pH and CO2."""
