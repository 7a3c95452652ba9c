version: 1
description: A walking policy for Walk-v0, on terrain that gets rougher as it learns
envs: 128
reward_scale: 1
curriculum: {type: difficulty, start: 0.3, target: 0.3, rate: 0.002, ceiling: 0.8}
environment:
  # Standing on a slope takes more practice than the task's own share of such commands gives.
  overrides: {task.standing: 0.22}
network:
  symmetric: true
ppo:
  learning_rate: 0.0005
  n_steps: 24
  batch_size: 1024
  gamma: 0.975
  gae_lambda: 0.92
  ent_coef: 0.003
  log_std_init: -1.6
