"""bayesrec from Python."""
