version: 1
description: A convolutional policy for Landing-v1, which imitates the expert and then runs PPO
envs: 32
reward_scale: 0.05
environment:
  action_repeat: 3
  overrides:
    # Short episodes give more landings, on more worlds.
    task.time_limit: 30
    # With the task's own penalties, a policy that cannot yet see well learns to hover. If it is
    # hurried instead, it learns to crash.
    task.rewards.success: 30
    task.rewards.failure: -2
    task.rewards.forfeit: 0
    task.rewards.time: 0
network:
  convolutions: [{channels: 8, kernel: 5}, {channels: 16, stride: 1}, {channels: 16}, {channels: 16, stride: 1}]
  features: 192
  auxiliary: 20
imitation: {steps: 400000, guided: 1, reuse: 6, buffer_size: 100000}
ppo: {gamma: 0.99, learning_rate: 0.0002, n_epochs: 3}
