"""Numbers, lists and tables, as people type them or programs save them."""
