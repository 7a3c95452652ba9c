"""Training policies, by reinforcement learning and by distillation."""
