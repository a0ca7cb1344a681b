"""Where a command's diagrams, rows and reports go."""
