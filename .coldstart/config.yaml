format: 2
shape: harness
hosts: []
command: go tool coldstart
