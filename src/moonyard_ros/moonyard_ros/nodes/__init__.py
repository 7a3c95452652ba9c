"""The nodes of an instance. Each program's module has a `main` function."""
