"""Digital elevation models: reading them, and cutting a world's window out of one."""
