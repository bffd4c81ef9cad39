"""The report that `bayesrec compare` writes: one HTML file, with no script and no link."""
