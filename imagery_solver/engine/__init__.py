"""The rule language, the vocabulary, hypothesis search and evidence."""
