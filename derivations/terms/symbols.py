"""Names and variables.

A name is spelt as SymPy spells it: a stem, then accents, a subscript and a superscript, as in ``theta``, ``mu_0``,
``xbar``, ``thetahat_MLE``, ``alphaprime`` and ``sigma^2``. Symbols carry no assumptions; a ``Context`` holds those.
"""

import re
from functools import lru_cache

from msgspec import Struct
from sympy import Basic, Expr, Indexed, IndexedBase, Symbol
from sympy.core.function import AppliedUndef

from derivations.terms.matrices import Matrix

GREEK = {
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "zeta": "ζ", "eta": "η", "theta": "θ",
    "iota": "ι", "kappa": "κ", "lambda": "λ", "mu": "μ", "nu": "ν", "xi": "ξ", "pi": "π", "rho": "ρ", "sigma": "σ",
    "tau": "τ", "upsilon": "υ", "phi": "φ", "chi": "χ", "psi": "ψ", "omega": "ω", "Gamma": "Γ", "Delta": "Δ",
    "Theta": "Θ", "Lambda": "Λ", "Xi": "Ξ", "Pi": "Π", "Sigma": "Σ", "Upsilon": "Υ", "Phi": "Φ", "Psi": "Ψ",
    "Omega": "Ω", "ell": "ℓ",
}  # fmt: skip
ACCENTS = ("hat", "bar", "tilde", "cal", "prime", "star", "bold")

_ENTRIES = (Indexed, Matrix)
_ACCENT = re.compile("|".join(ACCENTS))
_ACCENTED = re.compile(rf"({'|'.join(GREEK)}|[A-Za-z])((?:{_ACCENT.pattern})+)")


class Name(Struct, frozen=True):
    """A name taken apart; ``str`` puts it together again."""

    stem: str
    accents: tuple[str, ...] = ()
    subscript: str = ""
    superscript: str = ""

    @staticmethod
    @lru_cache(maxsize=1 << 12)
    def of(spelling: str) -> "Name":
        rest, _, superscript = spelling.partition("^")
        stem, _, subscript = rest.partition("_")
        if accented := _ACCENTED.fullmatch(stem):
            return Name(accented[1], tuple(_ACCENT.findall(accented[2])), subscript, superscript)
        return Name(stem, (), subscript, superscript)

    def __str__(self) -> str:
        subscript = f"_{self.subscript}" if self.subscript else ""
        superscript = f"^{self.superscript}" if self.superscript else ""
        return self.stem + "".join(self.accents) + subscript + superscript


@lru_cache(maxsize=1 << 10)
def vector(name: str) -> IndexedBase:
    """The indexed variable of this name: ``vector("N")[k]`` is N_k."""
    # The assumption makes the label differ from Symbol(name), so that N and N_k are unrelated.
    return IndexedBase(name, real=True)


def owner(variable: Basic) -> Expr:
    """The list of numbers that an entry or a ``Matrix`` belongs to; any other variable is its own owner."""
    return variable.base if isinstance(variable, _ENTRIES) else variable


def key_of(name: Basic) -> Basic:
    """What all uses of a name share: θ for θ_k, and ℓ for ℓ(θ̂)."""
    return name.func if isinstance(name, AppliedUndef) else owner(name)


def whole(variable: Basic) -> Expr:
    """θ for θ_k, as it stands in p(D | θ). A ``Matrix`` is whole already, unless it is one of several."""
    return variable if isinstance(variable, Matrix) and not variable.indices else owner(variable)


def name_of(variable: Basic) -> str:
    return str(owner(variable).name)


def fresh(taken: set[str], *wishes: str) -> Symbol:
    """The first of the wishes that is not taken, or else the first with primes added."""
    for wish in wishes:
        if wish not in taken:
            return Symbol(wish)
    name = Name.of(wishes[0])
    return fresh(taken, str(Name(name.stem, (*name.accents, "prime"), name.subscript, name.superscript)))


def plain_name(written: str) -> str:
    """theta, for θ and \\theta too."""
    letters = {letter: name for name, letter in GREEK.items()}
    return "".join(letters.get(character, character) for character in written.strip() if character not in "\\{}")
