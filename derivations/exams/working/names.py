"""What a student's names mean in the question: by their definitions, by the words around them, or by custom."""

import re
from collections.abc import Iterator
from contextlib import suppress

from sympy import Basic, Expr, Indexed, IndexedBase, S, Symbol, Tuple
from sympy.core.function import AppliedUndef

from derivations.checking.page.heads import estimated, is_sample_mean
from derivations.checking.page.outline import Operand, Statement
from derivations.checking.prose.lexicon import pattern as page_pattern
from derivations.exams.working.script import pattern
from derivations.exams.working.setting import Setting
from derivations.families.family import Distribution
from derivations.reading.formulas.formula import stated_distribution
from derivations.reading.syntax.place import ReadingError
from derivations.terms.binding import depends, free_variables, substitute
from derivations.terms.nodes import Largest, Partial, Smallest, Term
from derivations.terms.symbols import GREEK, name_of, vector
from derivations.terms.written import plain

_TOTALS = re.compile(r"[kshySTHXY]|[Nn]_(?:1|[Hhs])|[ST]_[nN]")
_ZEROS = re.compile(r"[tTfF]|[Nn]_(?:0|[Ttf])")
_ORDER_STATISTIC = re.compile(r"[xXyY]_\(([1nN])\)")
_PARAMETER = re.compile("[abmpqruvw]")
_CONSTANTS = ("c", "C", "const")
_TWINS = ({"a", "alpha", "a_0", "alpha_0"}, {"b", "beta", "b_0", "beta_0"})
_NEARBY = 60  # characters


class Names:
    """``guessed`` are the names that only custom explains, so that a difference from the key proves nothing."""

    def __init__(self, setting: Setting, statements: list[Statement], text: str) -> None:
        self._setting, self._statements, self._text = setting, statements, text
        self._written = free_variables(Tuple(*(expr for statement in statements for expr in statement.exprs)))
        self.guessed: set[Expr] = set()
        self._renamed = dict(self._of_the_unknown())
        self._meanings = dict(self._renamed)
        # A name may be defined by its square or its reciprocal.
        lefts = ((s.operands[0].expr, s) for s in reversed(statements) if s.equals)
        powers = ((plain(left).as_base_exp(), s) for left, s in lefts if isinstance(left, Expr))
        self._definitions = {name: (power, s) for (name, power), s in powers if name.is_Symbol and power.is_Integer}
        self._defined_by: dict[Expr, Statement] = {}
        self._open: set[Expr] = set()  # the names whose definitions are being followed

    def translated(self, expr: Expr | None) -> Expr | None:
        """The formula in the question's names, if all of its own are understood."""
        if expr is None or not isinstance(expr, Expr) or expr.has(Term, AppliedUndef, Partial):
            return None
        indices = {index for entry in expr.atoms(Indexed) for index in entry.indices} & free_variables(expr)
        if indices and not any(isinstance(unknown, Indexed) for unknown in self._setting.unknowns):
            return None
        meanings = {name: self._meaning(name) for name in sorted(free_variables(expr) - indices, key=str)}
        return None if None in meanings.values() else substitute(expr, meanings)

    def respelt(self, label: str, left: Expr | None) -> str:
        """A label with the question's name for the unknown, even where the student has written v for σ²."""
        own = estimated(left.name) if isinstance(left, Symbol) else None
        if own and Symbol(own) in self._definitions and (meaning := self._meaning(Symbol(own))) is not None:
            unknown, power = plain(meaning).as_base_exp()
            if unknown in self._setting.unknowns and power == 2:
                return f"{name_of(unknown)} hat squared"
        for name, unknown in self._renamed.items():
            spellings = "|".join(map(re.escape, filter(None, (name_of(name), GREEK.get(name_of(name))))))
            label = re.sub(rf"(?<![A-Za-z])(?:{spellings})(?![A-Za-z(])", name_of(unknown), label)
        return label

    def estimates_another(self, left: Expr | None) -> bool:
        """Whether it is the estimate of a name that is not the unknown, as in another parametrisation."""
        own = estimated(left.name) if isinstance(left, Symbol) else None
        return bool(own) and Symbol(own) in self._definitions and not self.has_unknown(Symbol(own))

    def is_guess(self, expr: Basic | None) -> bool:
        return expr is not None and depends(expr, *self.guessed)

    def is_defined_in(self, statement: Statement, expr: Expr) -> bool:
        """Whether a name in it has its meaning from this statement, which then holds by definition alone."""
        return any(self._defined_by.get(name) is statement for name in free_variables(expr))

    def is_the_questions(self, name: Expr | None) -> bool:
        return name in self._setting.names or (isinstance(name, Symbol) and is_sample_mean(name))

    def is_a_statistic(self, name: Symbol) -> bool:
        return not estimated(name.name) and not self.has_unknown(name)

    def is_about_the_question(self, expr: Expr) -> bool:
        """Whether it has an unknown, the data, or a label such as p(D), which may be for either."""
        return (
            self.has_unknown(expr)
            or expr.has(Indexed, Term, AppliedUndef)
            or any(estimated(name.name) or is_sample_mean(name) for name in expr.atoms(Symbol))
        )

    def has_unknown(self, expr: Basic | None) -> bool:
        return expr is not None and depends(expr, *self._setting.unknowns, *self._renamed)

    def law(self, operand: Operand) -> Distribution | None:
        """The distribution that a side such as Beta(6, 10) names, as that of the first unknown."""
        if operand.tree is not None:
            with suppress(ReadingError):
                law = stated_distribution(self._setting.unknowns[0], operand.tree, operand.vocabulary)
                return law if law.family else None
        return None

    def _of_the_unknown(self) -> Iterator[tuple[Expr, Expr]]:
        """p for θ, where θ is not written and p is estimated, or is the argument of the likelihood."""
        (unknown, *others), lefts = self._setting.unknowns, [s.operands[0].expr for s in self._statements]
        if others or not isinstance(unknown, Symbol) or unknown not in self._setting.names:
            return
        hats = (Symbol(name) for left in lefts if isinstance(left, Symbol) and (name := estimated(left.name)))
        calls = (call for left in lefts if left is not None for call in sorted(left.atoms(AppliedUndef, Term), key=str))
        arguments = (name for call in calls for name in sorted(free_variables(call), key=str))
        is_written = any(expr.has(unknown) for statement in self._statements for expr in statement.exprs)
        for name in () if is_written else (*hats, *arguments):
            if name not in self._setting.names and (name_of(name) in GREEK or _PARAMETER.fullmatch(name_of(name))):
                yield name, unknown
                return

    def _meaning(self, name: Expr) -> Expr | None:
        if name not in self._meanings and name not in self._open:
            self._open.add(name)
            meaning = self._found(name)
            self._open.remove(name)
            if meaning is not None:
                self._meanings[name] = meaning
        return self._meanings.get(name)

    def _found(self, name: Expr) -> Expr | None:
        setting = self._setting
        if name in setting.names:
            return name
        if isinstance(name, IndexedBase):
            others = {each for each in self._written if isinstance(each, IndexedBase)} - setting.names
            is_data = name.name.lower() == setting.data.name.lower() or (
                others == {name} and setting.data not in self._written
            )
            return setting.data if is_data else next((n for n in setting.names if n == vector(name.name.upper())), None)
        if not isinstance(name, Symbol):
            return None
        if name.name == "n":
            return setting.size
        if order := _ORDER_STATISTIC.fullmatch(name.name):
            index = Symbol("i")
            return (Smallest if order[1] == "1" else Largest)(setting.data[index], (index, 1, setting.size))
        if is_sample_mean(name):
            return setting.total / setting.size
        for meaning in (self._by_words, self._by_definition, self._by_custom):
            if (found := meaning(name)) is not None:
                return found
        return None

    def _by_definition(self, name: Symbol) -> Expr | None:
        if name not in self._definitions:
            return None
        power, statement = self._definitions[name]
        for operand in statement.equals:
            if (body := self.translated(operand.expr)) is not None:
                self.guessed |= {name} if self.is_guess(operand.expr) else set()
                self._defined_by[name] = statement
                return body if power == 1 else plain(body) ** (1 / power)
        return None

    def _by_words(self, name: Symbol) -> Expr | None:
        setting = self._setting
        for before, after in self._mentions(name):
            for outcome, kind in enumerate(("zeros", "ones") if setting.is_coin else ()):
                if page_pattern(f"{kind}_after").match(after) or page_pattern(f"{kind}_before").search(before):
                    return Symbol(f"{setting.size}_{outcome}")
            if pattern("total_after").match(after):
                return setting.total
        return None

    def _by_custom(self, name: Symbol) -> Expr | None:
        setting = self._setting
        twins = (Symbol(twin) for group in _TWINS if name.name in group for twin in sorted(group))
        meaning = next((twin for twin in twins if twin in setting.names and twin not in self._written), None)
        if name.name in _CONSTANTS:
            meaning = S.One
        elif setting.is_coin and _ZEROS.fullmatch(name.name):
            meaning = Symbol(f"{setting.size}_0")
        elif _TOTALS.fullmatch(name.name):
            meaning = setting.total
        if meaning is not None:
            self.guessed.add(name)
        return meaning

    def _mentions(self, name: Symbol) -> Iterator[tuple[str, str]]:
        """The words before and after each place where the name stands alone, or with its value."""
        for statement in self._statements:
            if statement.operands[0].expr == name and all(side.is_number for side in statement.exprs[1:]):
                start, end = statement.formula.span
                yield self._text[max(start - _NEARBY, 0) : start], self._text[end : end + _NEARBY]
