version: 1
description: A policy with memory for Navigate-v1, which sees only the rover's depth camera
envs: 32
environment:
  observations: visual
  cameras: [body_depth]
  image_size: 40
  action_repeat: 4
  overrides:
    physics.step: 0.02
    # With the task's own penalties, a policy that cannot yet see well learns to stand still.
    task.rewards.failure: -10
    task.rewards.forfeit: 0
    task.rewards.time: -0.4
network:
  convolutions: [{channels: 8, kernel: 5}, {channels: 16}, {channels: 32}]
  features: 128
  memory: 96
  actor: [128]
  auxiliary: 5
imitation: {steps: 900000, guided: 0.7, reuse: 6}
ppo: {gamma: 0.98, learning_rate: 0.0004, n_epochs: 3}
