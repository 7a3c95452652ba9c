"""The policies that `moonyard distill` trains. docs/guides/distillation.md is their manual."""
