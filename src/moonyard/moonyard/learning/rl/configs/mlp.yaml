version: 1
description: Plain PPO with a multilayer perceptron, for any task without an instruction
ppo: {learning_rate: 0.001, gamma: 0.98, n_epochs: 5}
