version: 1
description: A convolutional policy for Landing-v1, which imitates the expert and then runs PPO
environment: {action_repeat: 2}
network:
  convolutions: [{channels: 8, stride: 1}, {channels: 16}, {channels: 16}, {channels: 32}]
  auxiliary: 1
imitation: {steps: 800000, guided: 0.5, reuse: 5, buffer_size: 100000}
ppo: {gamma: 0.98, learning_rate: 0.0001, n_epochs: 2}
