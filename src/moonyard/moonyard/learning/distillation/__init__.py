"""Teaching a student from a recording and an expert. docs/guides/distillation.md is the manual."""
