adapter: command
command: [bridge]
