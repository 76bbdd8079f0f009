"""What the reports cite, by key."""

REFERENCES = {
    "rattanasriampaipong-2025": "Rattanasriampaipong, R., et al. (2025). Core-top GDGT compilation, data set ds03 of "
    "github.com/PaleoLipidRR/nutrient-effect-on-TEX.",
    "dunkley-jones-2020": "Dunkley Jones, T., et al. (2020). OPTiMAL: a new machine learning approach for GDGT-based "
    "palaeothermometry. Climate of the Past 16.",
    "hain-2015": "Hain, M. P., et al. (2015). The effects of secular calcium and magnesium concentration changes on "
    "the thermodynamics of seawater acid/base chemistry. Global Biogeochemical Cycles 29.",
    "kgen": "Kgen 1.1: equilibrium constants of seawater. github.com/PalaeoCarb/Kgen.",
    "misra-2012": "Misra, S., and Froelich, P. N. (2012). Lithium isotope history of Cenozoic seawater: changes in "
    "silicate weathering and reverse weathering. Science 335.",
    "rae-2021": "Rae, J. W. B., et al. (2021). Atmospheric CO2 over the past 66 million years from marine archives. "
    "Annual Review of Earth and Planetary Sciences 49.",
    "whiteford-2024": "Whiteford, R., et al. (2024). Reconstruction of Cenozoic δ11Bsw using a Gaussian process. "
    "Paleoceanography and Paleoclimatology 39.",
}
