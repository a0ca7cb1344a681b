"""The workbench: a page, in a browser or in Jupyter, on which diagrams are rewritten by clicking."""
