"""The verdict on one formula that a page gives for a result."""

from contextlib import suppress
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace
from sympy import Add, Expr, Indexed, Mul, Product, Sum, Symbol, Tuple
from sympy.core.function import AppliedUndef

from derivations.algebra.conditions import usual_case
from derivations.checking.against_model.glossary import Glossary, written_out
from derivations.checking.interpret.expansion import Expansion
from derivations.checking.interpret.lookup import Interpretation
from derivations.checking.interpret.page_context import PageContext
from derivations.checking.interpret.reference import Reference
from derivations.checking.interpret.step_checker import described, explained
from derivations.checking.page.conventions import PARAMETERS
from derivations.checking.page.heads import is_constant, is_variable, names_in, stem_of
from derivations.checking.page.outline import Operand, Statement
from derivations.checking.page.results import DATA, Stated, Topic
from derivations.errors import OutOfReachError
from derivations.notation import spelt
from derivations.phrases import Phrase, words
from derivations.proof.judge import Judgement, Verdict, judge, unchecked
from derivations.reading.formulas.formula import stated_distribution
from derivations.reading.names.vocabulary import Ambiguity
from derivations.reading.syntax.place import ReadingError
from derivations.terms.assumption import Assumption, Origin
from derivations.terms.binding import depends, free_variables, peel, substitute
from derivations.terms.claim import Claim, Sign
from derivations.terms.matrices import Matrix
from derivations.terms.nodes import Term
from derivations.terms.symbols import name_of, owner, vector
from derivations.terms.unfolding import unfold


class Outcome(Struct, frozen=True):
    """``expected`` is the engine's formula in the page's names; ``sources`` define the names that the page's uses."""

    judgement: Judgement
    topic: Topic
    expected: str = ""
    sources: frozenset[Statement] = frozenset()


class Comparer(Struct, frozen=True):
    reference: Reference
    page: PageContext

    def outcome(self, stated: Stated, operand: Operand, sign: Sign) -> Outcome | None:
        """None if the side is no general formula for a result of this model."""
        try:
            first, readings = self._in_view(stated, operand, sign, Interpretation())
        except OutOfReachError as obstacle:
            return Outcome(unchecked(words("compare.not_compared", why=str(obstacle))), stated.topics[0])
        for reading in sorted(readings) if first and first.judgement.verdict is Verdict.WRONG else ():
            with suppress(OutOfReachError):
                other, _ = self._in_view(stated, operand, sign, Interpretation(frozenset({reading})))
                if other and other.judgement.verified:
                    return replace(other, judgement=unchecked(words("compare.only_if", reading=reading.value)))
        return first

    def _in_view(
        self, stated: Stated, operand: Operand, sign: Sign, view: Interpretation
    ) -> tuple[Outcome | None, set[Ambiguity]]:
        glossary = Glossary(self.reference, self.page, stated.at, view)
        expansion = glossary.expansion(stated.at, sign is Sign.PROPORTIONAL)
        stated = replace(stated, subject=self._with_its_index(stated.subject))
        formula = _read(stated, operand, expansion)
        if formula is None or is_constant(formula):
            return None, set()
        if categories := self.reference.model.categories:
            formula = _over_categories(formula, categories.size, [operand, *(fact.body for fact in expansion.used)])
        glossary.learn(stated.subject, formula, with_prior=stated.topics != (Topic.MLE,))
        if stated.given and not self._is_posterior(stated, glossary):
            return None, set()
        if missing := glossary.unmatched(Tuple(stated.subject, formula)):
            raise OutOfReachError(words("compare.unmatched", name=spelt(missing[0])))
        outcome = self._best(stated, formula, sign, glossary)
        sources = frozenset(fact.statement for fact in expansion.used)
        return replace(outcome, sources=sources), expansion.ambiguities | set(PARAMETERS)

    def _with_its_index(self, subject: Expr) -> Expr:
        """θ_k for the vector θ; and θ for the θ̂_n of a single unknown, whose index is only the size."""
        model = self.reference.model
        if model.categories and any(isinstance(unknown, Indexed) for unknown in model.unknowns):
            is_whole = is_variable(subject) and not isinstance(subject, Indexed)
            return vector(name_of(subject))[model.categories.index] if is_whole else subject
        sized = (entry for entry in subject.atoms(Indexed) if str(entry.indices[0]) in ("n", "N"))
        return subject.xreplace({entry: Symbol(name_of(entry)) for entry in sized})

    def _is_posterior(self, stated: Stated, glossary: Glossary) -> bool:
        """p(x | θ), p(θ | a, b) and p(μ | σ, D) have the same form, and are something else."""
        model = self.reference.model
        given = [glossary.meanings.get(name, name) for name in stated.given]
        is_about_an_unknown = depends(glossary.translated(stated.subject), *model.unknowns)
        has_data = not names_in(Tuple(*given)) <= names_in(Tuple(*model.knowns))
        return is_about_an_unknown and has_data and not depends(Tuple(*given), *model.unknowns)

    def _best(self, stated: Stated, formula: Expr, sign: Sign, glossary: Glossary) -> Outcome:
        """Wrong only if it is none of the results that it may be."""
        has_prior = bool(self.reference.model.priors)
        topics = [t for t in stated.topics if has_prior or t in (Topic.MLE, stated.topics[0])]
        outcomes, doubts = [], []
        for topic in topics:
            outcome = self._against(topic, stated.subject, formula, sign, glossary)
            if outcome.judgement.verified and stated.announced and stated.announced is not topic:
                raise OutOfReachError(words("compare.announced", result=topic.phrase, other=stated.announced.phrase))
            if outcome.judgement.verdict is not Verdict.WRONG:
                return outcome
            outcomes.append(outcome)
            doubts.append(glossary.doubt)
        if stated.may_be_another:
            raise OutOfReachError(words("compare.other_estimator", result=topics[0].phrase))
        # What is doubtful about the prior does not explain a result that is announced as another.
        if doubt := doubts[0 if stated.announced else -1]:
            raise OutOfReachError(doubt)
        uses_prior = depends(glossary.translated(formula), *self.reference.model.knowns)
        return outcomes[1 if uses_prior and len(outcomes) > 1 and not stated.announced else 0]

    def _against(self, topic: Topic, subject: Expr, formula: Expr, sign: Sign, glossary: Glossary) -> Outcome:
        model, written = self.reference.model, glossary.translated(formula)
        expected = substitute(self._expected(topic, glossary.translated(subject)), glossary.values)
        if topic is not Topic.POSTERIOR and depends(written, *model.unknowns):
            raise OutOfReachError(words("compare.has_unknown"))
        varying = (
            tuple(u if isinstance(u, Matrix) else owner(u) for u in model.unknowns) if sign is Sign.PROPORTIONAL else ()
        )
        context, legend = self.reference.context.assume(*glossary.guesses(formula)), _legend(formula, glossary)
        judgement = judge(Claim(expected, sign, written, varying), context)
        usual, conditions = usual_case(expected)
        if not judgement.verified and topic is Topic.MAP and depends(Tuple(*conditions), *model.knowns):
            # By custom, a prior's constants are large enough to keep the mode inside the range.
            inside = context.assume(Assumption(words("guess.inner_mode"), Origin.GUESSED))
            expected, judgement = usual, judge(Claim(usual, sign, written), inside)
        result = words("compare.with_names", result=topic.phrase, names=legend) if legend else topic.phrase
        if judgement.verdict is not Verdict.WRONG:
            return Outcome(described(judgement, words("compare.agrees", result=result)), topic)
        needed = free_variables(unfold(expected, self.reference.context)) & set(map(owner, model.knowns))
        lost = sorted(needed - free_variables(Tuple(*glossary.meanings.values())), key=str)
        if lost and has_numbers(written):
            glossary.doubt = glossary.doubt or words("compare.lost_constant", name=spelt(lost[0]))
        refutation = explained(judgement, "compare.differs", result=result)
        return Outcome(refutation, topic, spelt(glossary.in_the_pages_names(expected)))

    def _expected(self, topic: Topic, subject: Expr) -> Expr:
        """An estimate of σ gives one of σ². A mean or a density does not."""
        unknown, power = subject.as_base_exp()
        if unknown not in self.reference.model.unknowns or (power != 1 and topic is not Topic.MLE):
            raise OutOfReachError(words("compare.no_such_result", result=topic.phrase, name=spelt(subject)))
        result = self.reference.result(topic, unknown)
        base, exponent = result.as_base_exp()
        return result if power == 1 else base ** (exponent * power)


def _read(stated: Stated, operand: Operand, expansion: Expansion) -> Expr | None:
    """The side with the page's definitions put in. After a posterior, Beta(a, b) is the distribution."""
    expr = None
    if stated.topics == (Topic.POSTERIOR,) and operand.tree is not None:
        with suppress(ReadingError):
            vocabulary = replace(operand.vocabulary, rivals=expansion.view.readings)
            variate = stated.subject if isinstance(stated.subject, Matrix) else Symbol(name_of(stated.subject))
            expr = stated_distribution(variate, operand.tree, vocabulary).named
    expr = expansion.read(operand) if expr is None else expr
    # A side such as p(D | θ) p(θ) is a rule on the way to the result.
    return None if expr is None or expr.has(Term, AppliedUndef) else written_out(expr, stated.subject, expansion)


def _over_categories(formula: Expr, size: Expr, operands: list[Operand]) -> Expr:
    """Σ_j α_j runs to K, although the reader gives a sum without limits the number of observations."""
    spellings = ([word for word in operand.spelling if word != "{"] for operand in operands)
    written = {above for words in spellings for mark, above in pairwise(words) if mark == "^"}

    def corrected(ranged: Expr) -> Expr:
        body, index, first, last = peel(ranged)
        is_over_data = any(stem_of(entry) in DATA and entry.indices[0] == index for entry in body.atoms(Indexed))
        is_supplied = str(last) in {"n", "N"} - written
        return ranged.func(body, (index, first, size)) if is_supplied and not is_over_data else ranged

    return formula.replace(lambda part: isinstance(part, Sum | Product), corrected)


def has_numbers(formula: Expr) -> bool:
    """Whether a term or a factor is a number, which may be the value of one of the model's names."""
    terms = (part.as_coeff_Add()[0] for part in formula.atoms(Add))
    return any(terms) or any(abs(part.as_coeff_Mul()[0]) != 1 for part in formula.atoms(Mul))


def _legend(formula: Expr, glossary: Glossary) -> tuple[Phrase, ...]:
    return tuple(
        words("compare.name_for", name=name, meaning=meaning) for name, meaning in glossary.renamed_in(formula)
    )
