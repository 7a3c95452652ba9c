"""The policy that `moonyard distill` trains. docs/guides/distillation.md is its manual."""
