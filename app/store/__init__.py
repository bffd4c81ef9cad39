"""The database. Functions take a connection; the caller owns the transaction."""
