"""Training a student policy from a recording and an expert. See docs/guides/distillation.md."""
