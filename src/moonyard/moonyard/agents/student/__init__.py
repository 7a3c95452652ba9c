"""The policies that `moonyard distill` trains. See docs/guides/distillation.md."""
