"""``grade``: a whole class's marks, from a sheet of typed answers or a folder of handed-in working."""
