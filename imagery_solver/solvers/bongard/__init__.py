"""Bongard problems: families of hypotheses, and one inference over them all."""
