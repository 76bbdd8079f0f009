"""The ways of drawing curves from a posterior. `curve.fit` picks among them."""
