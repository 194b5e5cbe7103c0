from derivations.reading.formulas.formula import interpret
from derivations.reading.names.vocabulary import Vocabulary
from derivations.reading.syntax.parser import parse
from derivations.reading.syntax.place import Span, quoting
from derivations.reading.syntax.scanner import tokenize
from derivations.reading.syntax.tokens import Dialect


def read_formula(text, dialect=Dialect.LATEX, vocabulary=None):
    """The customary reading of the whole text."""
    with quoting(text):
        tree = parse(tokenize(text, dialect), dialect, Span(0, len(text)))
        return interpret(tree, dialect, vocabulary or Vocabulary()).expr
