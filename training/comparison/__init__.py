"""Every model on one split, with the two that exist only to be compared."""
