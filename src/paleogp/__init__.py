"""Past ocean temperature, pH and CO2 from geochemical proxies."""
