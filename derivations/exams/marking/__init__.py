"""Students' answers, compared with the key.

``grading`` reads the ``answer_sheet`` and gives each cell to a ``marker``. That puts ``sentences`` into symbols,
divides them into ``entries`` by their ``labels``, and compares each as one of ``numbers``, ``formulas`` or ``choices``.
"""
