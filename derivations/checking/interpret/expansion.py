"""A formula with the page's own notation spelt out: its functions, probabilities, moments and missing limits."""

from collections.abc import Sequence
from itertools import islice

from sympy import Basic, Eq, Expr, Indexed, Integral, Mul, Product, S, Sum, Symbol, Tuple, log, preorder_traversal
from sympy.core.function import AppliedUndef

from derivations.checking.interpret.instances import evaluated_at, instantiated, is_instance
from derivations.checking.interpret.lookup import Lookup
from derivations.checking.interpret.moments import Moments
from derivations.checking.interpret.uninterpreted import summed_out
from derivations.checking.page.conventions import spelling_of
from derivations.checking.page.densities import as_density
from derivations.checking.page.descriptions import MOMENTS
from derivations.checking.page.domains import law_of
from derivations.checking.page.heads import INVERSE, indices_of, is_formal, is_particular, names_in, stem_of
from derivations.errors import OutOfReachError
from derivations.families.family import Distribution
from derivations.families.supports import over
from derivations.notation import spelt
from derivations.phrases import words
from derivations.reading.formulas.densities import FAMILY_NAMES
from derivations.terms.binding import depends, free_variables, peel
from derivations.terms.domain import REAL, Domain
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Density, Partial, SimplexIntegral, Term, Unstated, term
from derivations.terms.parts import atoms
from derivations.terms.symbols import Name, name_of, vector
from derivations.terms.written import Bracket, built, plain

_MOST_EXPANSIONS = 400
_LARGEST_CALL = 2000  # parts; f(f(f(x))) grows exponentially


class Expansion(Lookup):
    """Calling it expands a formula."""

    _count: int = 0

    def __call__(self, expr: Basic) -> Expr:
        if not atoms(expr, Term, AppliedUndef, Unstated):
            return expr
        # The repairs of a step share most of their parts, and so do the steps of a chain.
        key = expr, self.at, self.view, self.up_to_a_constant, self.varying, *self._open
        if key not in self.page.expanded:
            part = Expansion(self.page, self.at, self.view, self.up_to_a_constant, self.varying, _open=self._open)
            part._count = start = self._count
            try:
                self.page.expanded[key] = part._afresh(expr), part, part._count - start
            finally:
                self.take_notes_of(part)
                self._count = part._count
        else:
            _, part, count = self.page.expanded[key]
            self.take_notes_of(part)
            self._spend(count)
        return self.page.expanded[key][0]

    def _spend(self, expansions: int) -> None:
        self._count += expansions
        if self._count > _MOST_EXPANSIONS:
            raise OutOfReachError(words("step.too_deep"))

    def _afresh(self, expr: Basic) -> Expr:
        self._spend(1)
        if isinstance(expr, Term):
            return self._term(expr)
        if isinstance(expr, AppliedUndef):
            return self._call(expr)
        if isinstance(expr, Partial) and (evaluated := self._derivative_at_a_point(expr)) is not None:
            return evaluated
        if isinstance(expr, Integral | Sum) and expr.args[-1].has(Unstated):
            return self._with_limits(expr)
        return built(expr.func, *map(self, expr.args))

    def _call(self, call: Expr) -> Expr:
        if (divergence := self._divergence(call)) is not None and not self.choose(call):
            return divergence
        inner = call.args[0] if len(call.args) == 1 else None
        if isinstance(inner, AppliedUndef) and INVERSE in (
            inner.name.removeprefix(call.name),
            call.name.removeprefix(inner.name),
        ):
            return self(inner.args[0])
        call = call.func(*map(self, call.args))
        if list(islice(preorder_traversal(call), _LARGEST_CALL, _LARGEST_CALL + 1)):
            raise OutOfReachError(words("step.too_long"))
        if fact := self.choose(call):
            return Bracket(instantiated(self.body(fact, self), fact.head.name.args, call.args))
        bare = Symbol(call.name)
        is_general = all(isinstance(a, Symbol | Matrix) and not is_particular(a) for a in call.args)
        if is_general and self.table.definitions(bare, self.at):
            return bare
        if call.name in ("f", "p") and call.args[1:] and call != self.own_head:
            return self._density(call.args[0], call.args[1:]) or call
        name = Name.of(call.name)
        is_density = name.stem in ("f", "p") and name.subscript and not name.accents and len(call.args) == 1
        law = self.law(Symbol(name.subscript)) if is_density else None
        return law.substituted({law.variate: call.args[0]}).named if law else call

    def _derivative_at_a_point(self, partial: Partial) -> Expr | None:
        """∂ℓ(θ̂)/∂θ is the derivative by θ, taken at θ̂."""
        call, *variables = partial.args
        fact = self.choose(call) if isinstance(call, AppliedUndef) else None
        if fact is None or call == (formal := fact.head.name):
            return None
        if len(call.args) == 1 and set(variables) == {*call.args}:
            # f′(μ) is the slope at μ, even if μ is also a parameter of f.
            variables = [formal.args[0]] * len(variables)
        elif all(depends(call, *free_variables(variable)) for variable in variables):
            return None
        return evaluated_at(Partial(self.body(fact, self), *variables), formal.args, call.args)

    def _divergence(self, call: Expr) -> Expr | None:
        """The Kullback-Leibler divergence of two named distributions, as an integral."""
        name = Name.of(call.name)
        if "KL" not in (name.stem, name.subscript) or len(call.args) != 2:
            return None
        point = Symbol("x#")
        first, second = (self._named(argument, point) for argument in call.args)
        if first is None or second is None:
            return None
        return over(first.named * (log(first.named) - log(second.named)), point, first.support)

    def _named(self, call: Basic, variate: Symbol) -> Distribution | None:
        if isinstance(call, Density) or as_density(call) is not None:
            law = law_of(density) if isinstance(density := plain(self(call)), Density) else None
            return law.substituted({law.variate: variate}) if law and isinstance(law.variate, Symbol) else None
        family = FAMILY_NAMES.get(call.name) if isinstance(call, AppliedUndef) else None
        if family is None or family.has_categories or len(call.args) != len(family.parameters):
            return None
        pairs = list(zip(family.parameters, map(self, call.args), strict=True))
        readings = self.parameters_of([family(variate, {parameter.name: value for parameter, value in pairs})])
        return family(variate, {spelling_of(parameter, value, readings): value for parameter, value in pairs})

    def _term(self, label: Term) -> Expr:
        if label.operator == "density":  # of the page's model, whatever formula the page has for it
            return self._density(label.subjects[0], label.given) or label
        if self.view.on_tables and label.operator in MOMENTS:
            return term(label.operator, *map(self, label.subjects), given=label.given)
        if self.view.with_terms and (fact := self.choose(label)):
            body = self.body(fact, self)
            return body if isinstance(body, Density) else Bracket(body)
        if label.operator in MOMENTS:
            return Moments(self, self).expanded(label)
        if not self.view.with_terms:
            return label
        if self.up_to_a_constant and (joint := self.table.by_bayes_rule(label, self.at)) is not None:
            return self(joint)
        instance = self._as_instance(label)
        return self._by_its_law(label) if instance is None else instance

    def _as_instance(self, label: Term) -> Expr | None:
        """p(x̃ | θ̂), from the page's formula for p(x | θ)."""
        defined = [key for key in self.table.facts if isinstance(key, Term) and is_instance(label, key)]
        for other in reversed(defined):
            used = dict(self.used)
            if fact := self.choose(other):
                formals, actuals = ((*t.subjects, *t.given) for t in (other, label))
                body = self.body(fact, self)
                changed = (formal for formal, actual in zip(formals, actuals, strict=True) if formal != actual)
                # P(A | B) = 0.9 says nothing of any other B.
                if all(name_of(formal) in names_in(body) for formal in changed):
                    return Bracket(instantiated(body, formals, actuals))
                self.used = used
        return None

    def _by_its_law(self, label: Term) -> Expr:
        """p(x), p(x_i | θ) or P(X = k), where the page says what the variable is drawn from."""
        if label.operator in ("p", "f") and len(label.subjects) == 1 and (label != self.own_head or not label.given):
            is_plain = label.operator == "p" or label.given
            if is_plain and (density := self._density(label.subjects[0], label.given)) is not None:
                return density
        subject = label.subjects[0] if len(label.subjects) == 1 and not label.given else None
        variable, value = subject.args if isinstance(subject, Eq) else (label, None)
        law = self.law(variable) if label.operator in ("p", "P") else None
        is_mass = law and law.support.integer and not law.categories
        return law.substituted({law.variate: value}).named if law and is_mass else label

    def _density(self, point: Basic, given: Sequence[Basic]) -> Expr | None:
        """That of x, or else of X or of its entries. It may be conditional only on its own parameters."""
        if not isinstance(point, Symbol | Indexed | Matrix):
            return None
        twins = [Symbol(point.name.upper())] if isinstance(point, Symbol) and len(point.name) == 1 else []
        entries = (
            [vector(point.name)[Symbol("i")]] if twins and self.own_head and depends(self.at.exprs[-1], point) else []
        )
        if isinstance(point, Matrix) and not point.indices and self.own_head:
            entries = [point.named(vector(stem_of(point))[Symbol("i")])]
        law = next(filter(None, map(self.law, (point, *twins, *entries))), None)
        if (
            law is None
            or not names_in(Tuple(*given)) <= names_in(Tuple(*law.positional))
            or not all(map(is_formal, given))
        ):
            return None
        if law.categories and isinstance(point, Symbol):
            return law.named if law.variate.has(vector(point.name)) or law.variate == point else None
        indices = dict(zip(indices_of(law.variate), indices_of(point), strict=False))
        law = law.substituted(indices)
        return law.substituted({law.variate: point}).named

    def _with_limits(self, ranged: Expr) -> Expr:
        """Missing limits are the variable's domain: the integrand's own, or else what the page says of it."""
        body, variable, first, last = peel(ranged)
        if isinstance(ranged, Sum) and isinstance(variable, Indexed):
            raise OutOfReachError(words("latent.no_table"))
        body = self(body)
        is_whole = isinstance(first, Unstated) and isinstance(last, Unstated)
        if is_whole and (marginal := summed_out(body, variable)) is not None:
            return marginal
        products = sorted(atoms(body, Product), key=str)
        entries = [e for part in products for e in sorted(part.atoms(Indexed), key=str) if e.base.name == variable.name]
        if entries and isinstance(ranged, Integral):
            size = next(peel(part)[3] for part in products if part.has(entries[0]))
            return SimplexIntegral(body, entries[0].base, size)
        support = self._support(body, variable)
        if isinstance(ranged, Sum) and not support.integer:
            # Any few values will do for a sum over an unknown set.
            support = Domain(S.One, Symbol(f"size of {variable}"))
        ends = (
            plain(own) if isinstance(end, Unstated) else end
            for end, own in ((first, support.lower), (last, support.upper))
        )
        return built(ranged.func, body, Tuple(variable, *ends))

    def _support(self, body: Expr, variable: Symbol) -> Domain:
        # In p(x) log q(x), it is the weight p that sets the range.
        weights = Mul.make_args(plain(body))
        densities = sorted(atoms(body, Density), key=lambda density: (plain(density) not in weights, str(density)))
        if own := [law.support for d in densities if d.variate == variable and (law := law_of(d))]:
            return own[0]
        twins = (variable, Symbol(variable.name.upper()))
        stated = [bound[1] for twin in twins if (bound := self.page.domains.stated(twin, self.at))]
        self.is_unsure = True
        if stated:
            return stated[0]
        self.has_open_limits = True
        self.guess(words("guess.range", name=spelt(variable)))
        return self.page.domains.of((body,), self.at).get(variable, REAL)
