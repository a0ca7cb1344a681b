"""Theories: generators, rules and theorems, read from files, checked, proved and written back."""
