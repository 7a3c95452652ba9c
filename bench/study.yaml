version: 1
description: The network of navigate_v1, with a shorter imitation and no faults, for many short runs
envs: 32
environment:
  action_repeat: 4
  overrides: {physics.step: 0.02, task.rewards.failure: -10, task.rewards.forfeit: 0, task.rewards.time: -0.4}
network:
  convolutions: [{channels: 8, stride: 1}, {channels: 16}, {channels: 32}]
  features: 192
  auxiliary: 5
imitation: {steps: 400000, guided: 0.6, reuse: 6}
ppo: {gamma: 0.975, learning_rate: 0.0005, n_epochs: 3}
