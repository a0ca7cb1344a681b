"""Plots of plans and of Schmidt spectra."""
