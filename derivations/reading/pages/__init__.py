"""The mathematics in Markdown, LaTeX and notebooks."""
