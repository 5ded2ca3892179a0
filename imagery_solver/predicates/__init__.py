"""Named measurements of what was perceived, in one registry."""
