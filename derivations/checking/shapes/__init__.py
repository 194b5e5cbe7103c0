"""Which names on a page are vectors and matrices, and what is known of them."""
