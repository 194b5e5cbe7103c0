"""The marks for one question's handed-in working.

``assessing`` has the checker rule on each of the ``lines``, and turns what it finds into an ``assessment``.
"""
