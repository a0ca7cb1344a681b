site_name: cupcap
site_description: String diagrams for compositional semantics
theme:
  name: readthedocs
  highlightjs: false
extra_css:
  - style.css
exclude_docs: |
  *.py
  __pycache__
markdown_extensions:
  - tables
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: null
            extensions: [docs/fences.py]
            filters: ["!^_"]
            heading_level: 3
            merge_init_into_class: true
            show_labels: false
            inherited_members: [draw]
            members_order: source
            show_root_heading: true
            show_root_full_path: false
            show_source: false
nav:
  - index.md
  - Learn:
      - tutorial.md
      - workbench.md
      - meanings.md
      - papers.md
      - gallery.md
      - peers.md
  - Diagrams:
      - diagrams.md
      - rewriting.md
      - proofs.md
      - theories.md
      - separability.md
      - drawing.md
      - evaluation.md
      - mixed.md
  - Language:
      - english.md
      - grammars.md
      - compositions.md
      - models.md
      - using.md
      - estimators.md
      - truth.md
      - experiments.md
      - training.md
      - circuits.md
  - Reference:
      - commands.md
      - api.md
      - limits.md
      - benchmarks.md
      - english-parser.md
      - architecture.md
