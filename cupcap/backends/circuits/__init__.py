"""Circuits as what they can become: plain gates, ZX diagrams and OpenQASM."""
