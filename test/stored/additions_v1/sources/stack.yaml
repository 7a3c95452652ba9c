version: 1
command: [sh, -c, "echo It has failed.; exit 3"]
pace: 2
privileged: true
reset: [/driver/reset]
start_timeout: 30
