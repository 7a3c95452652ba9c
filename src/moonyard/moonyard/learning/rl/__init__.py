"""Training a policy with Stable-Baselines3. Only `recipe` and `run` import without it."""
