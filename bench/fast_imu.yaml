# The rover with a fast IMU, for the real-time benchmark.
extends: rover
sensors: {imu: {rate: 100}}
