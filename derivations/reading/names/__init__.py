"""What a symbol means, with its scripts, arguments and limits."""
