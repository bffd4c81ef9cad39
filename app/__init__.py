"""The service: its store, HTTP API, training jobs, files and command line."""
