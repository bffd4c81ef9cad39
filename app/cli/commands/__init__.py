"""One module for each command, which it names `command`.

Every module is imported for `--help`, so each imports what is heavy inside its function.
"""
