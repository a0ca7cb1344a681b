"""Files, tables and workers: what every other package reads and runs with."""
