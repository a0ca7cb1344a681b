"""Scripts that train the built-in English parser. See docs/english-parser.md."""
