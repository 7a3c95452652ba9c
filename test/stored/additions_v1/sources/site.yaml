version: 1
description: A small world with the keys that release 0.2.0 added
terrain:
  size: 8
  resolution: 0.5
  rocks: {law: viper, min_diameter: 0.2, density: 8}
  add:
    rocks: [{x: 0.5, y: 0, diameter: 0.5, height: 0.4}]
    craters: [{x: 2, y: 2.5, diameter: 2}]
  remove:
    rocks: [{x: 0, y: 0, radius: 2.5}]
start: {x: -1, y: 0, heading: 0}
goal: {x: 2.5, y: 0}
control: {rate: 5}
delay: {observation: 1}
soil: {name: lunar, patchiness: 0.3}
sky: {body: moon, latitude: -85, longitude: 20, time: "2027-01-20T00:00:00Z"}
appearance:
  ground_texture: {contrast: 0, relief: 0}
  rocks_texture: {contrast: 0, relief: 0}
task: {time_limit: 6}
