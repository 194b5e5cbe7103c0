"""The marks for one question's handed-in working.

``assessing`` reads a ``script`` in the question's ``setting`` and the student's ``names``, and rules on its ``steps``.
``finding`` matches the values on offer (``offers``) with the parts (``targets``), which gives their ``results``.
``scoring`` turns both into an ``assessment``.
"""
