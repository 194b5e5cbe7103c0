"""What a page declares: its statements, definitions and domains."""
