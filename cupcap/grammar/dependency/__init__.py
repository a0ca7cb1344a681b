"""Dependency trees to pregroup diagrams: `phrases` orders a tree, `categories` types it, `conversion` wires it."""
