"""Detection of shortcuts and defects in a data set. The solver uses none of this."""
