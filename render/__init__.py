"""Documents of prose, steps and tables, written as terminal text, Markdown, LaTeX, HTML or PDF."""
