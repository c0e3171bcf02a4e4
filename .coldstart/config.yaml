format: 1
shape: harness
hosts: []
command: go tool coldstart
