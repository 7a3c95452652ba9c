version: 1
geometry:
  scale: {uniform: [0.9, 1.1]}
texture: {size: 32}
