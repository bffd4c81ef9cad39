"""Ratings in, snapshot out. No SQL or HTTP, so it works from a notebook."""
