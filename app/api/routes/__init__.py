"""One module for each resource. The application mounts every module's `router`."""
