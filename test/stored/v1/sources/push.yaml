version: 1
terrain: {size: 20, resolution: 1}
task: {time_limit: 1}
