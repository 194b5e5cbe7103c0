"""Pages that explain the marks: one for each ``student``, and one for the ``lecturer``.

Both show a student's ``lines`` and name the exam's ``parts`` alike. ``saving`` puts them in a folder.
"""
