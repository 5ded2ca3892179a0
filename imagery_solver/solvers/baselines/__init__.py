"""The classical affine and fractal baselines for matrices. They use `imagery` and no rules."""
