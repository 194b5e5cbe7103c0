"""The number game on the page: the ``concept`` function, its chapter block and its figures."""
