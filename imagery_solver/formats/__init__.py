"""Files to problems and keys. A data set's layout is read only here, and written by `generate`."""
