version: 1
description: A convolutional policy for Navigate-v1, which imitates the expert and then runs PPO
environment:
  action_repeat: 4
  overrides: {physics.step: 0.02}
network:
  convolutions: [{channels: 8, stride: 1}, {channels: 16}, {channels: 16}]
  features: 128
  actor: [128]
imitation: {steps: 10000000, guided: 0.005}
ppo: {gamma: 0.985, learning_rate: 0.0001, n_epochs: 2}
