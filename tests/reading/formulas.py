from derivations.reading.formula import interpret
from derivations.reading.parser import parse
from derivations.reading.place import Span, quoting
from derivations.reading.scanner import tokenize
from derivations.reading.tokens import Dialect
from derivations.reading.vocabulary import Vocabulary


def read_formula(text, dialect=Dialect.LATEX, vocabulary=None):
    """The customary reading of the whole text."""
    with quoting(text):
        tree = parse(tokenize(text, dialect), dialect, Span(0, len(text)))
        return interpret(tree, dialect, vocabulary or Vocabulary()).expr
