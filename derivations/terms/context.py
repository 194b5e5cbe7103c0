"""What may be assumed about the variables of a formula."""

from collections.abc import Collection, Hashable, Mapping
from functools import cached_property
from typing import TypeAlias

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Basic, Expr, Indexed, Symbol
from sympy.core.function import AppliedUndef

from derivations.terms.assumption import Assumption
from derivations.terms.binding import free_variables, substitute
from derivations.terms.domain import REAL, Domain
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import key_of, owner
from derivations.terms.variable import Variable

# A number, or the entries of a vector counted from 1, nested once for each index.
Value: TypeAlias = Expr | tuple["Value", ...]

_WITH_FORMALS = (Indexed, Matrix, AppliedUndef)


class Context(Struct, frozen=True, dict=True):
    """Domains, definitions, conditions and fixed values.

    ``domains``: keyed by a symbol, or by an entry such as x_n that speaks for all entries. Anything else is real.
    ``definitions``: keyed by a symbol, an entry (N_k), a ``Matrix``, a call (ℓ(θ)) or a ``Term``. The indices of an
    entry and the arguments of a call are formal. A defined name follows its body: it varies, and has derivatives, with
    the variables in that body, even those that a surrounding sum or integral binds.
    ``conditions``: relations that hold, for every value of any free index. An equation is a constraint.
    ``values``: the numbers of a worked example, keyed by a symbol or a vector. They override definitions.
    ``variables``: the types of the names that have been declared. Any other name is a number.
    ``assumptions``: what the above rest on, where that is more than the model's or the page's own word.
    """

    domains: Mapping[Expr, Domain] = field(default_factory=dict)
    definitions: Mapping[Expr, Expr] = field(default_factory=dict)
    conditions: tuple[Basic, ...] = ()
    values: Mapping[Expr, Value] = field(default_factory=dict)
    variables: Mapping[Expr, Variable] = field(default_factory=dict)
    assumptions: tuple[Assumption, ...] = ()

    @cached_property
    def key(self) -> Hashable:
        """Equal for contexts that differ in their values at most. A frozenset, unlike a tuple, keeps its hash."""
        return frozenset({(tuple(self.domains.items()), tuple(self.definitions.items()), self.conditions)})

    @cached_property
    def defined(self) -> frozenset[Basic]:
        """The keys of the names that have a definition, for all of their uses or for some."""
        return frozenset(map(key_of, self.definitions))

    def declare(self, *variables: Variable) -> "Context":
        declared = replace(self, variables={**self.variables, **{variable.name: variable for variable in variables}})
        return declared.within({variable.name: variable.support for variable in variables})

    def assume(self, *assumptions: Assumption) -> "Context":
        return replace(self, assumptions=tuple(dict.fromkeys(self.assumptions + assumptions)))

    def joined(self, other: "Context") -> "Context":
        """All that either knows. Where both speak of a name, the other has the last word."""
        return Context(
            {**self.domains, **other.domains},
            {**self.definitions, **other.definitions},
            tuple(dict.fromkeys(self.conditions + other.conditions)),
            {**self.values, **other.values},
            {**self.variables, **other.variables},
            self.assumptions,
        ).assume(*other.assumptions)

    def within(self, domains: Mapping[Expr, Domain]) -> "Context":
        return replace(self, domains={**self.domains, **domains})

    def defining(self, definitions: Mapping[Expr, Expr]) -> "Context":
        """With new names. Raises ``ValueError`` for one with another meaning: only a theorem can say what p(D) is."""
        for name, body in definitions.items():
            is_name = isinstance(name, Symbol | Indexed | Matrix | AppliedUndef)
            if not is_name or self.definition_of(name) not in (None, body):
                raise ValueError(f"{name} is no new name")
        return replace(self, definitions={**self.definitions, **definitions})

    def assuming(self, *conditions: Basic) -> "Context":
        return replace(self, conditions=self.conditions + conditions)

    def fixing(self, values: Mapping[Expr, Value]) -> "Context":
        return replace(self, values={**self.values, **values})

    def freeing(self, *names: Expr) -> "Context":
        """The context without the definitions of these names, which then vary on their own."""
        return replace(self, definitions={head: body for head, body in self.definitions.items() if head not in names})

    def freeing_fixed(self) -> "Context":
        """The context without the definitions that its values override."""
        return self.freeing(*(head for head in self.definitions if owner(head) in self.values)) if self.values else self

    def are_numbers(self, parts: Collection[Basic]) -> bool:
        """Whether no name that is declared a vector or a matrix stands among these as if it were a number."""
        others = [name for name, v in self.variables.items() if not (v.is_number or isinstance(name, Matrix))]
        return not any(name == part or _actuals(name, part) is not None for name in others for part in parts)

    def domain_of(self, variable: Expr) -> Domain:
        if isinstance(variable, Symbol):
            return self.domains.get(variable, REAL)
        for head in reversed(list(self.domains)):
            domain: Domain = self.domains[head]
            if head == variable or (isinstance(head, Indexed) and head.base == variable):
                return domain
            if (actuals := _actuals(head, variable)) is not None:
                return domain.substituted(actuals)
        return REAL

    def head_of(self, use: Expr) -> Expr | None:
        """The key of the definition that applies to this use of a name."""
        if use in self.definitions:
            return use
        if not isinstance(use, _WITH_FORMALS) or key_of(use) not in self.defined:
            return None
        return next((head for head in reversed(list(self.definitions)) if _actuals(head, use) is not None), None)

    def definition_of(self, use: Expr) -> Expr | None:
        """The body that defines this use of a name, with the use's own indices or arguments put in."""
        head = self.head_of(use)
        return None if head is None else substitute(self.definitions[head], _actuals(head, use) or {})


def _actuals(head: Expr, use: Expr) -> dict[Basic, Basic] | None:
    """What the formal indices or arguments of a head stand for in a use, if it is a use of that head."""
    if isinstance(head, Matrix) and isinstance(use, Matrix):
        return {} if head.label == use.label else _actuals(head.label, use.label)
    if head.func != use.func or len(head.args) != len(use.args) or not isinstance(head, Indexed | AppliedUndef):
        return None
    if isinstance(head, Indexed) and head.base != use.base:
        return None
    actuals = {formal: actual for formal, actual in zip(head.args, use.args, strict=True) if formal != actual}
    # θ_1 speaks for one entry alone, x_{n+1} not for x_j, and S_ii only for the diagonal.
    are_formal = all(free_variables(formal) and not formal.is_Add for formal in actuals)
    return actuals if are_formal and tuple(actuals.get(arg, arg) for arg in head.args) == use.args else None
