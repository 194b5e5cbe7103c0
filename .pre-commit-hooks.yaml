- id: derive-check
  name: derive check
  description: Find the wrong steps in derivations in Markdown, LaTeX and notebooks.
  entry: derive check
  language: python
  files: '(?i)\.(md|markdown|rmd|qmd|tex|ipynb)$'
  # The command spreads the files over the cores itself.
  require_serial: true
