version: 1
description: Plain PPO with a multilayer perceptron, for any task without an instruction
environment:
  critic: false
  action_repeat: 2
  # With a task's own penalties, PPO learns to wait for the time limit and so risk nothing.
  overrides: {task.rewards.failure: -2, task.rewards.forfeit: 0}
ppo: {learning_rate: 0.001, gamma: 0.98, n_epochs: 5}
