"""Claims, the one judge of them, and derivations made of judged steps."""
