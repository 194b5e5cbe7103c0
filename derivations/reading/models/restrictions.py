"""What a model's ranges and values, such as ``a > 0`` and ``sigma = 2``, ask of its variables."""

from collections.abc import Mapping

from msgspec import Struct, field
from msgspec.structs import replace
from sympy import Basic, Expr, Indexed, S

from derivations.phrases import words
from derivations.reading.models.parts.clauses import Assignment, Clause, Inequality, Membership
from derivations.reading.models.parts.domains import Requirements, contains, described, is_variable, shown
from derivations.reading.syntax.place import ReadingError, Span
from derivations.terms.binding import substitute
from derivations.terms.context import Value
from derivations.terms.matrices import Matrix, Structure, is_number
from derivations.terms.symbols import owner


class Restrictions(Struct):
    """``entries`` are what the names stand for, and ``values`` those that the text fixes."""

    requirements: Requirements
    entries: Mapping[Basic, Basic]
    values: dict[Expr, Value] = field(default_factory=dict)

    def indexed(self, expr: Expr) -> Expr:
        return substitute(expr, self.entries)

    def restrict(self, clause: Clause) -> None:
        match clause:
            case Inequality(lesser=S.Zero, greater=Matrix(structure=Structure.DEFINITE), is_strict=True):
                pass
            case Inequality() | Membership() if names := _matrices_ranged(clause):
                raise ReadingError(words("matrix_model.range", name=shown(names[0])), clause.span)
            case Assignment(subject=Matrix() as subject, value=value) if isinstance(value, tuple) or value.is_number:
                self.assign(subject, value, clause.span)
            case Inequality(lesser=lesser, greater=greater):
                self.requirements.assume(replace(clause, lesser=self.indexed(lesser), greater=self.indexed(greater)))
            case Membership(subject=subject, domain=domain):
                self.requirements.place(
                    self.indexed(subject), domain.substituted(self.entries), words("role.this"), clause.span
                )
            case Assignment(subject=subject, value=value):
                numbers = value if isinstance(value, tuple) else (value,)
                if not is_variable(subject) or not all(number.is_number for number in numbers):
                    raise ReadingError(words("clause.not_a_number"), clause.span)
                target = self.indexed(subject)
                if isinstance(target, Indexed) != isinstance(value, tuple):
                    key = "stated.takes_list" if isinstance(target, Indexed) else "stated.takes_number"
                    raise ReadingError(words(key, name=shown(target)), clause.span)
                self.assign(target, value, clause.span)

    def assign(self, target: Expr, value: Value, span: Span) -> None:
        if self.values.setdefault(owner(target), value) != value:
            raise ReadingError(words("stated.two_values", name=shown(target)), span)

    def check_values(self, restrictions: list[Clause]) -> None:
        for clause in restrictions:
            if isinstance(clause, Assignment) and not isinstance(clause.subject, Matrix):
                domain = self.requirements.domain_of(self.indexed(clause.subject))
                for number in clause.value if isinstance(clause.value, tuple) else (clause.value,):
                    if not contains(domain, number):
                        cause = words(
                            "domain.outside", what=shown(clause.subject), domain=described(domain), value=shown(number)
                        )
                        raise ReadingError(cause, clause.span)


def _matrices_ranged(clause: Inequality | Membership) -> list[Expr]:
    sides = (clause.lesser, clause.greater) if isinstance(clause, Inequality) else (clause.subject,)
    return [side for side in sides if not is_number(side)]
