"""The many spellings of a density, a mean under one, a divergence and an entropy, brought to one.

A density becomes a ``Term`` whose operator is its letter, so p_θ(x) and p(x; θ) are both p(x | θ). The others become
integrals with no limits.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct, field
from sympy import Basic, Expr, Integral, Sum, Symbol, Tuple, log
from sympy.core.function import AppliedUndef

from derivations.checking.interpret.page_context import PageContext
from derivations.checking.page.densities import (
    arguments_of,
    as_density,
    densities_in,
    is_divergence,
    label_of,
    variable_of,
)
from derivations.checking.page.heads import indices_of, is_variable, names_in, stem_of
from derivations.checking.page.outline import Statement
from derivations.checking.page.symbol_table import Fact
from derivations.checking.prose.lexicon import pattern
from derivations.errors import OutOfReachError
from derivations.notation import spelt
from derivations.phrases import Phrase, words
from derivations.reading.names.limits import UNSTATED
from derivations.terms.binding import substitute
from derivations.terms.nodes import Term, term
from derivations.terms.parts import atoms
from derivations.terms.symbols import Name, name_of
from derivations.terms.written import Bracket, Factors, Minus, Over, rebuilt

_NEARBY = 40  # statements, among which the variables of a bare q are looked for
_SPARE_LETTERS = ("g", "h", "r", "s", "rho")
_DEEPEST = 6  # definitions within definitions


class Notation(Struct, dict=True):
    """Calling it spells out a formula, or raises ``OutOfReachError``.

    ``with_laws``: whether a q that the page has set to another density is replaced by that.
    ``by_last_rows``: whether a name means the last formula of its chain, rather than the first.
    """

    page: PageContext
    at: Statement
    with_laws: bool = False
    by_last_rows: bool = False
    guesses: set[Phrase] = field(default_factory=set)
    used: list[Fact] = field(default_factory=list)

    def __call__(self, expr: Basic, depth: int = 0) -> Expr:
        if depth > _DEEPEST:
            raise OutOfReachError(words("step.too_deep"))
        expr = self._in_p_and_q(expr)
        if (density := as_density(expr)) is not None:
            is_set = self.with_laws and density.operator != "p"
            return (self._defined(expr, depth) if is_set else None) or density
        if isinstance(expr, Term) and expr.operator in ("E", "E_under"):
            return self._mean(self(expr.subjects[0], depth), expr)
        if is_divergence(expr) or Name.of(label_of(expr)).stem == "H":
            is_bare = any(isinstance(argument, Symbol) for argument in arguments_of(expr))
            return (self._defined(expr, depth) if is_bare else None) or self._information(expr, depth)
        if (isinstance(expr, Symbol) or label_of(expr)) and (formula := self._defined(expr, depth)) is not None:
            return formula
        if is_variable(expr) or not expr.args or isinstance(expr, Term):
            return expr
        if isinstance(expr, Sum | Integral):
            return expr.func(self(expr.function, depth), *expr.limits)
        return rebuilt(expr, tuple(self(arg, depth) for arg in expr.args))

    @cached_property
    def _before(self) -> list[Statement]:
        """The statement and those before it, the latest first."""
        before = self.page.table.statements[max(self.at.position - _NEARBY, 0) : self.at.position + 1]
        return [statement for statement in reversed(before) if self.at.section.sees(statement.section)]

    @cached_property
    def _letters(self) -> dict[str, str]:
        """A page without a q may say "let g(z) be a density", and one without a p may write f(x, z | θ)."""
        applied = {label_of(call) for s in self._before for e in s.exprs for call in atoms(e, Term, AppliedUndef)}
        letters = {"f": "p"} if "p" not in applied and atoms(Tuple(*self.at.exprs), Term) else {}
        for statement in self._before if "q" not in applied else ():
            call = statement.operands[0].expr
            is_mention = not statement.signs and call is not None and label_of(call) in _SPARE_LETTERS
            is_said = is_mention and pattern("any_density").search(statement.sentence.span.of(self.page.text))
            if is_said and statement.sentence.is_affirmative and not self.page.table.definitions(call, self.at):
                return letters | {label_of(call): "q"}
        return letters

    def _in_p_and_q(self, expr: Basic) -> Basic:
        if not (isinstance(expr, Tuple) or atoms(expr, Term, AppliedUndef)) or is_variable(expr) or not self._letters:
            return expr
        if isinstance(expr, Tuple) and len(expr) == 1 and self._letters.get(str(expr[0])) == "q":
            return Tuple(Symbol("q"))  # the subscript of a mean
        if letter := self._letters.get(label_of(expr)):
            is_term = isinstance(expr, Term)
            if is_term or len(expr.args) == 1:  # f(x; θ) does not show where its bar is
                return term(letter, *expr.subjects, given=expr.given) if is_term else term(letter, *expr.args)
        return rebuilt(expr, tuple(map(self._in_p_and_q, expr.args))) if expr.args else expr

    def _densities_of(self, statement: Statement) -> tuple[Term, ...]:
        return densities_in(Tuple(*map(self._in_p_and_q, statement.exprs)))

    @cached_property
    def _in_sight(self) -> list[Term]:
        return list(dict.fromkeys(d for statement in self._before for d in self._densities_of(statement)))

    def _defined(self, name: Expr, depth: int) -> Expr | None:
        """The page's formula for a name such as L(q, θ), if that is in terms of densities."""
        table = self.page.table
        facts = table.definitions(name, self.at, may_follow=False)
        if not facts and isinstance(name, Symbol) and (call := table.usual_call(name, self.at)):
            name, facts = call, table.definitions(call, self.at, may_follow=False)
        chain = [
            fact
            for fact in facts
            if fact.statement is facts[0].statement and densities_in(self._in_p_and_q(fact.value))
        ]
        chain.sort(key=lambda fact: fact.body.side.span.start, reverse=self.by_last_rows)
        if not chain or chain[0].value.has(chain[0].head.name):
            return None
        fact = chain[0]
        pairs = zip(arguments_of(fact.head.name), arguments_of(name), strict=True)
        actuals = {formal: actual for formal, actual in pairs if formal != actual}
        body = self(fact.head.undo(self.page.expr(fact.body)), depth + 1)
        if not all(body.has(formal) for formal in actuals):  # as the q of L(q) is not, being an operator
            raise _unclear(name)
        self.used.append(fact)
        return Bracket(substitute(body, actuals))

    def _information(self, call: Expr, depth: int) -> Expr:
        """KL(q ‖ p), the entropy H(q), or the cross entropy H(q, p)."""
        arguments = arguments_of(call)
        if len(arguments) > 2:
            raise _unclear(call)
        first = self._density(arguments[0], Tuple(*arguments[1:]))
        second = self._beside(first, arguments[1], depth) if arguments[1:] else first
        weight, second = (self._as_set(density, depth) for density in (first, second))
        if is_divergence(call):
            return _integral(Factors(weight, log(Over(weight, second), evaluate=False)), first.subjects)
        return Minus(_integral(Factors(weight, log(second, evaluate=False)), first.subjects))

    def _as_set(self, density: Expr, depth: int) -> Expr:
        """The density, or what the page has set it to, in whichever spelling it did so."""
        if not self.with_laws or label_of(density) in ("", "p"):
            return density
        spellings = (key for key in self.page.table.labels_before(self.at) if as_density(key) == density)
        return next(filter(None, (self._defined(spelling, depth) for spelling in spellings)), density)

    def _beside(self, first: Term, second: Basic, depth: int) -> Expr:
        """The bare p of KL(q ‖ p) is a density of q's variables: the one in sight, or else their posterior."""
        if not isinstance(second, Symbol):
            return self(second, depth)
        letter, own = _letter(second), self._densities_of(self.at)
        alike = [d for d in own if d.operator == letter and d.subjects == first.subjects]
        others = [d for d in own if d.operator == letter and not set(d.subjects) <= set(first.subjects)]
        if alike or not others:
            meant = alike[0] if alike else term(letter, *first.subjects)
        else:
            given = (item for item in (*others[0].subjects, *others[0].given) if item not in first.subjects)
            meant = term(letter, *first.subjects, given=tuple(given))
        self.guesses.add(words("latent.stands_for", name=spelt(second), density=spelt(meant)))
        return meant

    def _density(self, written: Basic, body: Basic) -> Term:
        """The density that is written, or the one that a bare q stands for beside this body."""
        if (density := as_density(written)) is not None:
            return density
        if not isinstance(written, Symbol) or Name.of(written.name).stem not in ("p", "q", "Q"):
            raise _unclear(written)
        name = Name.of(written.name)
        marks = {Symbol(mark) for mark in (name.subscript, name.superscript) if mark}
        alike = [d for d in self._in_sight if d.operator == _letter(written) and marks <= set(d.given)]
        alike = [d for d in alike if all(map(is_variable, d.subjects))]
        own = [d for d in alike if d in (*densities_in(body), *self._densities_of(self.at))] or alike
        if not own and name.stem == "q" and (hidden := self._hidden(body)) is not None:
            own = [term(_letter(written), hidden, given=tuple(marks))]
            self.guesses.add(words("latent.stands_for", name=spelt(written), density=spelt(own[0])))
        if not own or (name.stem == "p" and len(own) > 1):
            raise _unclear(written)
        # With q(z) and q(θ) about, q is their joint density.
        subjects = dict.fromkeys(subject for density in own for subject in density.subjects)
        widest = max(own, key=lambda density: (len(density.subjects), density in densities_in(body)))
        return term(widest.operator, *subjects, given=tuple(item for item in widest.given if item not in subjects))

    def _hidden(self, body: Basic) -> Expr | None:
        """The variable of a q that is never written out, if the statement has one z or h."""
        drawn = {subject for d in (*densities_in(body), *self._densities_of(self.at)) for subject in d.subjects}
        hidden = [subject for subject in drawn if is_variable(subject) and stem_of(subject) in ("z", "Z", "h")]
        return hidden[0] if len(hidden) == 1 else None

    def _mean(self, body: Expr, moment: Term) -> Expr:
        density = next(self._measures(body, moment), None)
        if density is None:
            raise _unclear(moment)
        return _integral(Factors(self._as_set(density, 0), Bracket(body)), density.subjects)

    def _measures(self, body: Expr, moment: Term) -> Iterator[Term]:
        """What a mean is under, by its subscript, by what it is given, or else by there being a q."""
        under = moment.subjects[-1][-1] if isinstance(moment.subjects[-1], Tuple) else None
        if isinstance(under, Term) and not under.operator:  # E_{z | x}
            yield term("p", *under.subjects, given=under.given)
        elif moment.given:
            drawn = dict.fromkeys(variable_of(s) for density in densities_in(body) for s in density.subjects)
            hidden = [variable for variable in drawn if name_of(variable) not in names_in(Tuple(*moment.given))]
            parameters = () if under is None or under in hidden else (under,)
            if len(hidden) == 1 and all(is_variable(p) and _letter(p)[0] not in "pq" for p in parameters):
                yield term("p", *hidden, given=(*moment.given, *parameters))
        elif under is None or (is_variable(under) and Name.of(name_of(under)).stem not in ("p", "q", "Q")):
            if not any(density.operator == "q" for density in self._in_sight):
                return
            density = self._density(Symbol("q"), body)
            self.guesses.add(words("latent.under_q"))
            if under is None or under in density.subjects:
                yield density if under is None else term(density.operator, under, given=density.given)
        elif indices_of(under) and name_of(under) in ("q", "Q"):  # E_{Q_i}
            yield from (d for d in self._in_sight if d.operator == "q" and set(under.indices) <= set(d.given))
        else:
            yield self._density(under, body)


def _letter(bare: Expr) -> str:
    name = Name.of(name_of(bare))
    return name.stem.lower() + "".join(name.accents)


def _integral(body: Expr, variables: Sequence[Basic]) -> Expr:
    if not all(map(is_variable, variables)):
        raise _unclear(variables[0])
    return Integral(body, *((plain_variable(variable), *UNSTATED) for variable in variables))


def plain_variable(variable: Expr) -> Expr:
    """A symbol or an entry, whether the page has it as a number, a list or a vector."""
    return variable.base[indices_of(variable)] if indices_of(variable) else Symbol(name_of(variable))


def _unclear(part: Basic) -> OutOfReachError:
    return OutOfReachError(words("step.undefined", names=spelt(part)))
