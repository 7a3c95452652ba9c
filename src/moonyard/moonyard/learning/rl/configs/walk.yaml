version: 1
description: A walking policy for Walk-v0, on terrain that gets rougher as it learns
envs: 128
reward_scale: 1
curriculum: {type: difficulty, start: 0.2, target: 0.5, rate: 0.002, ceiling: 0.7}
ppo:
  learning_rate: 0.0007
  n_steps: 32
  batch_size: 1024
  gamma: 0.98
  gae_lambda: 0.95
  log_std_init: -1.6
