"""From normal forms to plans, arrays, formulas and other libraries."""
