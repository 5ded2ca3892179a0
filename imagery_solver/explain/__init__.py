"""Sentences, overlays and reports."""
