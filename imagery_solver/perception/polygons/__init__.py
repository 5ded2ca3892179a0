"""The polygon fitter: regular polygons, circles, stars and lattice lines in the panels of a matrix."""
