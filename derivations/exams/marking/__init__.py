"""Students' answers, compared with the key."""
