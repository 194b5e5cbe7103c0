"""The moment generating function, or the heavy tail that rules it out."""

from sympy import S, exp, log

from derivations.calculus.limits import ends_of, exponential_rate, limit
from derivations.inference.core.board import Board
from derivations.inference.distributions.law import Law, Mean
from derivations.inference.distributions.means import NoMeanError, mean
from derivations.notation import text
from derivations.phrases import words
from derivations.terms.claim import Sign
from derivations.terms.written import Over


def generating_function(board: Board, law: Law) -> Mean:
    """E[exp(tx)]. Raises ``NoMeanError`` if it is infinite for every t on one side of 0."""
    x, t = law.x, law.t
    for end in ends_of(law.support)[::-1]:
        if exponential_rate(law.formula, x, law.support, end, board.context) == 0:
            board.say("mgf.tail", x=x, end=end)
            board.claim(limit(Over(log(law.density), x), x, law.support, end), Sign.EQUAL, S.Zero, "mgf.slower")
            board.say("mgf.diverges", body=exp(t * x) * law.density, side=t > 0 if end > 0 else t < 0)
            raise NoMeanError(words("mgf.none", x=text(x)))
    return mean(board, law, exp(t * x))
