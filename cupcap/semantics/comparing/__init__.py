"""Comparing sentences: why two are alike, and which of many are nearest to one."""
