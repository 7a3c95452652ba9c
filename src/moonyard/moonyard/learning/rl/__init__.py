"""Training a policy with Stable-Baselines3. `settings` and `folder` can be imported without it."""
