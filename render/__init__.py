"""Documents of prose, steps and tables, written as terminal text, Markdown or LaTeX."""
