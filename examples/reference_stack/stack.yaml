# A rover's stack that uses only onboard sensors. Score it with:
#   moonyard evaluate Navigate-v0 --stack examples/reference_stack/stack.yaml --suite test
command: [env, OPENBLAS_NUM_THREADS=1, python3, main.py]
pace: lockstep
privileged: false
reset: [/localizer/reset, /obstacles/clear, /navigator/reset]
estimate: /pose
