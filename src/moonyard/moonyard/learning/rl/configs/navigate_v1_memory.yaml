version: 1
description: navigate_v1 with memory and among more rocks, for runs of an hour or more
environment:
  action_repeat: 4
  overrides:
    physics.step: 0.02
    fault.kind: {choice: [none, none, none, none, none, weak]}
    fault.wheel: {choice: [0, 1, 2, 3]}
    # Narrow gaps between rocks cause most collisions, and are rare at the scenario's own density.
    terrain.rocks.density: {uniform: [1.5, 3.5]}
    # With the task's own penalties, a policy that cannot yet see well learns to stand still.
    task.rewards.failure: -15
    task.rewards.forfeit: 0
    task.rewards.time: -0.4
network:
  convolutions: [{channels: 8, stride: 1}, {channels: 16}, {channels: 32}]
  features: 192
  memory: 64
  actor: [128]
  auxiliary: 5
imitation: {steps: 800000, guided: 0.6, reuse: 6}
ppo: {gamma: 0.975, learning_rate: 0.0005, n_epochs: 3}
