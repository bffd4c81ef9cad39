"""Training as a job of the service."""
