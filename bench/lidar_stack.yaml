command: [python3, lidar_stack.py]
