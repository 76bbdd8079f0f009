"""What the reports and workbooks say of the thermometers."""

METHODS = {
    "mixture": "The distribution of temperature given the six isoprenoid GDGTs was estimated from core tops as an "
    "equal pool of a bootstrapped Gaussian mixture, in isometric log-ratio coordinates, and an ensemble of "
    "mixture-density networks. As a composition passes the warm end of the calibration, probability moves to a "
    "Bayesian regression of TEX86 on temperature.",
    "forward": "The isometric log-ratio coordinates of the six isoprenoid GDGTs were modelled as a coregionalised "
    "Matérn-3/2 Gaussian process of temperature, and inverted by Bayes' rule (Dunkley Jones et al., 2020).",
    "optimal": "Temperature was estimated by Gaussian-process regression on the fractions of the six isoprenoid GDGTs "
    "(OPTiMAL; Dunkley Jones et al., 2020).",
    "tex86": "TEX86 was regressed on core-top temperature, with a level cold end and Student-t errors, and the "
    "regression was inverted by Bayes' rule. Past the warm end its slope is taken to be uncertain by 30%.",
}
REFERENCES = {
    "mixture": ("rattanasriampaipong-2025",),
    "forward": ("dunkley-jones-2020",),
    "optimal": ("dunkley-jones-2020",),
    "tex86": ("rattanasriampaipong-2025",),
}

LIMITS = (
    "Samples from one site share most of their calibration error, so averaging them does not shrink it. Changes down "
    "a core are known better than the level.",
    "The calibration is of today's ocean. No core top can test an answer past its warm end.",
    "Flags mark samples whose GDGTs may come from soil, methane seeps or deep water. They change no temperature.",
)

COLUMNS = {
    "sst": "Sea-surface temperature in °C: the posterior mean.",
    "sst_sd": "Its standard deviation.",
    "sst_q025": "The 2.5% quantile: the lower end of the 95% interval.",
    "sst_q16": "The 16% quantile: the lower end of the 68% interval.",
    "sst_q50": "The median.",
    "sst_q84": "The 84% quantile.",
    "sst_q975": "The 97.5% quantile.",
    "status": "ok; warm_limit, past the calibration's warm end; no_analogue, unlike any core top; missing, fewer "
    "than four compounds measured; invalid, a negative value, text or all zero.",
    "tex86": "(GDGT-2 + GDGT-3 + Cren′) / (GDGT-1 + GDGT-2 + GDGT-3 + Cren′).",
    "methane_index": "(GDGT-1 + GDGT-2 + GDGT-3) / (the same + Cren + Cren′).",
    "ring_index": "The mean number of rings, counting crenarchaeol and its isomer as four.",
    "delta_ring_index": "The distance of the ring index from the value that TEX86 predicts.",
    "gdgt0_percent": "100 · GDGT-0 / (GDGT-0 + Cren).",
    "cren_isomer_share": "Cren′ / (Cren + Cren′).",
    "gdgt2_gdgt3": "GDGT-2 / GDGT-3.",
    "bit": "(Ia + IIa + IIIa) / (the same + Cren).",
    "flags": "The screening indices that are past their thresholds.",
    "sst_tex86h": "°C by TEX86-H (Kim et al. 2010).",
    "sst_tex86l": "°C by TEX86-L (Kim et al. 2010).",
    "sst_tex86_linear": "°C by the linear calibration (O'Brien et al. 2017).",
    "d_nearest": "The distance to the nearest core top in length scales. Above 0.5 there is no analogue.",
    "analogue_percentile": "The percentage of held-out core tops that are more like the calibration than this sample. "
    "Above 99 there is no analogue.",
}
