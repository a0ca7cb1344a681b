"""Pregroup grammars: lexicons, orders on basic types, and the chart parser."""
