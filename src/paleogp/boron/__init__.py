"""Shell δ11B to borate, pH and the carbonate system."""
