"""The `bayesrec` command."""
