"""The built-in tasks. Each package here registers one, with its expert and its suites."""
