version: 1
description: A convolutional policy for Fly-v1, which imitates the expert and then runs PPO
envs: 32
environment:
  action_repeat: 4
  overrides:
    # Short episodes give more landings, on more worlds.
    task.waypoints: {choice: [1, 1, 1, 1, 1, 3]}
    task.time_limit: 20
    # With the task's own penalties, a policy that cannot yet see well learns to hover.
    task.rewards.success: 15
    task.rewards.failure: -3
    task.rewards.forfeit: 0
    task.rewards.time: -0.1
network:
  convolutions: [{channels: 8, kernel: 5}, {channels: 16, stride: 1}, {channels: 16}, {channels: 16, stride: 1}]
  features: 192
  auxiliary: 20
imitation: {steps: 400000, guided: 1, reuse: 6, buffer_size: 100000}
ppo: {gamma: 0.98, learning_rate: 0.0003, n_epochs: 3}
