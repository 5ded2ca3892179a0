"""Whole data sets: finding their problems and keys, in folders or in archives."""
