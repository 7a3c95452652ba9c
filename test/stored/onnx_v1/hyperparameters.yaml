version: 1
description: A tiny network with memory
envs: 2
environment: {action_repeat: 2}
network: {features: 4, memory: 2, actor: [4], critic: [4], auxiliary: 1}
imitation: {steps: 128, batch_size: 16}
ppo: {n_steps: 16, batch_size: 32}
