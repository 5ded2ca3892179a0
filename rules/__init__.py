"""The solver's knowledge, as YAML rule files."""
