"""From a wiring to an array: plan, order, lower, run and batch."""
