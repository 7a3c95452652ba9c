command: [env, OPENBLAS_NUM_THREADS=1, python3, low_rocks_node.py]
privileged: true
reset: [/driver/reset]
