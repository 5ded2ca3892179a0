"""Image decoding, and normalisation of panels to a dark foreground on a white background."""
