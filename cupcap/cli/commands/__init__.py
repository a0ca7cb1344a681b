"""The commands. Each module imports the library only when it runs, so that each starts quickly."""
