"""What the page in ``web/`` asks of the engine. A view sends its form's fields, and gets a ``Reply`` of safe HTML."""
