"""Runs over whole data sets, statistics, comparison and audit."""
