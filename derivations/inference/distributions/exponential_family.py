"""The density as h(x) exp(Σ ηᵢ Tᵢ(x) - A), or the reason that it has no such form."""

from collections.abc import Mapping, Sequence

from sympy import Add, E, Eq, Expr, Mul, S, Sum, exp, log

from derivations.algebra.collecting import collect, combined
from derivations.algebra.powers import in_factors, neat
from derivations.algebra.signs import sign_of
from derivations.calculus.forms import exponentiated, simplest, tidy
from derivations.calculus.limits import ends_of
from derivations.families.recognition import solve_for_blanks
from derivations.families.supports import Categories, listed_values
from derivations.inference.core.analysis import Analysis
from derivations.inference.core.board import Board
from derivations.inference.core.example import Example
from derivations.inference.core.solution import Quantity, Result
from derivations.inference.distributions.entropy import log_density
from derivations.inference.distributions.law import Law, attempt, one_observation
from derivations.inference.distributions.means import definition_of
from derivations.inference.distributions.reporting import Boxed, Evaluation
from derivations.phrases import Phrase, words
from derivations.terms.binding import depends, free_variables, substitute
from derivations.terms.claim import Sign
from derivations.terms.context import Context
from derivations.terms.derivative import derivative
from derivations.terms.nodes import Indicator, Partial
from derivations.terms.symbols import vector
from derivations.terms.written import Factors, Minus, Power, Terms

_PARTS = "natural_parameter", "sufficient_statistic", "log_normaliser", "base_measure"


def exponential_family(board: Board, analysis: Analysis, _: None) -> None:
    law, unknowns = one_observation(board, analysis), analysis.model.unknowns
    board.say("exponential_family.question", x=law.x, unknowns=unknowns)
    if moving := tuple(end for end in ends_of(law.support) if depends(end, *unknowns)):
        return _none(board, analysis, False, words("exponential_family.moving_support", ends=moving, x=law.x))
    if analysis.unknown_categories:
        return _of_categories(board, analysis, law, analysis.unknown_categories)
    terms = _terms(law, board.context)
    board.claim(log(law.density), Sign.EQUAL, Add(*map(Mul, terms.values(), terms)), "exponential_family.collect")
    if mixed := tuple(function for function in terms if depends(function, *unknowns)):
        culprits = tuple(unknown for unknown in unknowns if depends(Add(*mixed), unknown))
        _none(board, analysis, None, words("exponential_family.mixed", terms=mixed, x=law.x, unknowns=culprits))
        if any(depends(c, *set(unknowns) - set(culprits)) for function, c in terms.items() if function != 1):
            board.say("exponential_family.if_known", unknowns=culprits)
        return None
    constant, varying = terms.pop(S.One, S.Zero).expand(log=False).as_independent(*unknowns, as_Add=True)
    fixed = constant + Add(*(c * function for function, c in terms.items() if not depends(c, *unknowns)))
    pairs = _pairs({f: c for f, c in terms.items() if depends(c, *unknowns)}, unknowns, board.context)
    base = tidy(exponentiated(fixed), board.context)
    return _write_form(board, analysis, law, pairs, neat(-varying, board.context), base)


def _terms(law: Law, context: Context) -> dict[Expr, Expr]:
    """Of the log density. The indicators of all the values add up to 1, so the first is left out."""
    logarithm = log_density(law.formula, context)
    flags = [Indicator(Eq(law.x, value)) for value in listed_values(law.support)]
    if not (flags and all(logarithm.has(flag) for flag in flags)):
        return collect(logarithm, [law.x], context)
    terms = collect(substitute(logarithm, {flags[0]: 1 - Add(*flags[1:])}), [law.x], context)
    # A number such as log 2 belongs to the base measure, and would hide that two coefficients are proportional.
    numbers = {
        flag: terms[flag].as_independent(*free_variables(terms[flag]), as_Add=True)[0]
        for flag in flags[1:]
        if flag in terms
    }
    in_base = {Add(*map(Mul, numbers, numbers.values())): S.One} if any(numbers.values()) else {}
    return combined([*((f, c - numbers.get(f, 0)) for f, c in terms.items()), *in_base.items()])


def _of_categories(board: Board, analysis: Analysis, law: Law, categories: Categories) -> None:
    (theta,), k = analysis.model.unknowns, categories.index
    eta, flag = vector(law.names.symbol("eta", "xi").name)[k], Indicator(Eq(law.x, k))
    board.say("exponential_family.of_categories", statistic=flag)
    board.define(eta, log(theta), "exponential_family.natural_parameter")
    board.result({law.density: exp(Sum(eta * flag, categories.range))})
    parameter = Boxed(eta, log(theta), (), board.context, "exponential_family.natural_parameter")
    normaliser = Boxed(S.Zero, S.Zero, (), board.context, "exponential_family.log_normaliser")
    analysis.report("exponential_family", _results, [parameter], [flag], normaliser.general, S.One, board.context)


def _none(board: Board, analysis: Analysis, is_member: bool | None, why: Phrase) -> None:
    board.parts.append(why)
    analysis.state("exponential_family", {"member": is_member, **dict.fromkeys(_PARTS, Quantity(note=why))})


def _pairs(terms: Mapping[Expr, Expr], unknowns: Sequence[Expr], context: Context) -> dict[Expr, Expr]:
    """The statistic of each natural parameter. Functions whose coefficients are proportional share one."""
    pairs: dict[Expr, Expr] = {}
    for function, coefficient in sorted(terms.items(), key=lambda pair: (pair[0].count_ops(), str(pair[0]))):
        ratios = {eta: in_factors(coefficient / tidy(eta, context), context) for eta in pairs}
        eta = next((eta for eta, ratio in ratios.items() if not depends(ratio, *unknowns)), None)
        if eta is None:
            pairs[simplest(coefficient, context)] = function
        else:
            pairs[eta] += ratios[eta] * function
    return pairs


def _write_form(
    board: Board, analysis: Analysis, law: Law, pairs: Mapping[Expr, Expr], normaliser: Expr, base: Expr
) -> None:
    names, x, model = law.names, law.x, analysis.model
    marks = [""] if len(pairs) == 1 else [f"_{i}" for i in range(1, len(pairs) + 1)]
    etas = {names.symbol(f"eta{mark}", f"xi{mark}"): eta for mark, eta in zip(marks, pairs, strict=True)}
    statistics = {names.function(f"T{mark}", f"U{mark}")(x): f for mark, f in zip(marks, pairs.values(), strict=True)}
    a, h = names.symbol("A", "B"), names.function("h", "g")(x)
    board.say("exponential_family.read_off")
    for definitions, part in zip((etas, statistics, {a: normaliser}, {h: base}), _PARTS, strict=True):
        for name, body in definitions.items():
            board.define(name, body, f"exponential_family.{part}")
    exponent = Terms(*map(Factors, etas, statistics), Minus(a))
    board.result({law.density: Factors(h, Power(E, exponent))})
    totals = tuple(Sum(substitute(f, {x: model.observation.variate}), model.observations) for f in pairs.values())
    if not depends(law.formula, model.index):
        board.say("exponential_family.sufficient", size=model.size, totals=totals)
    context = board.context
    if len(etas) > len(model.unknowns):
        board.say("exponential_family.more_parameters")
    elif (natural := _in_natural_parameters(normaliser, etas, model.unknowns, context)) is not None:
        with attempt(board):
            _write_means(board, law, a, natural, dict(zip(etas, pairs.values(), strict=True)))
    label = "exponential_family.natural_parameter"
    parameters = [Boxed(name, eta, (), context, label) for name, eta in etas.items()]
    of_normaliser = Boxed(a, normaliser, (), context, "exponential_family.log_normaliser")
    analysis.report("exponential_family", _results, parameters, list(pairs.values()), of_normaliser, base, context)


def _in_natural_parameters(
    normaliser: Expr, etas: Mapping[Expr, Expr], unknowns: Sequence[Expr], context: Context
) -> Expr | None:
    """The log normaliser, if the unknowns can be found from the natural parameters."""
    free = context.freeing(*etas).assuming(
        *(side * name > 0 for name, e in etas.items() if (side := sign_of(e, context)))
    )
    equations = [_undone(name, tidy(eta, context)) for name, eta in etas.items()]
    solution = solve_for_blanks(equations, {unknown: context.domain_of(unknown) for unknown in unknowns}, free)
    if not solution:
        return None
    logs_in_factors = substitute(normaliser, solution).replace(log, lambda inner: log(in_factors(inner, free)))
    return simplest(tidy(logs_in_factors, free), free)


def _undone(name: Expr, eta: Expr) -> Expr:
    """What is 0 if name = η. A sum of logarithms is exponentiated, which leaves a rational equation."""
    if all(term.has(log) for term in Add.make_args(eta)):
        return exp(name) - exponentiated(eta)
    return name - eta


def _write_means(board: Board, law: Law, a: Expr, natural: Expr, statistics: Mapping[Expr, Expr]) -> None:
    board.say("exponential_family.in_natural", a=a)
    board.claim(a, Sign.EQUAL, natural, "exponential_family.substitute")
    for eta, statistic in statistics.items():
        board.recall(definition_of(board, law, statistic))
        board.claim(law.moment("E", statistic), Sign.EQUAL, Partial(natural, eta), "exponential_family.slope")
        board.equals(
            slope := simplest(derivative(natural, eta), board.context.freeing(*statistics)), "maximum.differentiate"
        )
        slope = substitute(slope, {name: tidy(board.context.definitions[name], board.context) for name in statistics})
        slope = slope.replace(exp, exponentiated)
        board.equals(simplest(tidy(slope, board.context), board.context), "exponential_family.back")


def _results(
    example: Example,
    parameters: list[Boxed],
    statistics: list[Expr],
    normaliser: Evaluation,
    base: Expr,
    context: Context,
) -> Result:
    return {
        "member": True,
        "natural_parameter": [parameter(example) for parameter in parameters],
        "sufficient_statistic": [example.general(statistic, context) for statistic in statistics],
        "log_normaliser": normaliser(example),
        "base_measure": example.general(base, context),
    }
