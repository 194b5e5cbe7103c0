"""Why an expression has no value at a point."""


class NoValue(ArithmeticError):
    """No number was found for an expression."""


class Undefined(NoValue):
    """The expression has no real, finite value at this point."""


class LogOfZero(Undefined):
    """Undefined, except as a factor beside 0."""


class Pole(Undefined):
    """Undefined, even as a factor beside 0."""


class Divergent(Undefined):
    """An integral or series is plainly infinite, so no claim about it holds throughout the context."""


class Undecided(NoValue):
    """No point will do: the expression cannot be evaluated, or only with too much work."""


class Inexact(Exception):
    """The value is not known to be a fraction."""
