"""A table of one chapter's results, with a row for each model."""

from collections.abc import Iterable, Mapping, Sequence

from derivations.families.catalogue import FAMILIES
from derivations.inference.core.solution import Quantity, Result, Solution
from derivations.models.model import Model
from derivations.phrases import Filling, Phrase
from derivations.proof.derivation import Table
from derivations.terms.symbols import name_of

COLUMNS = ("mle", "posterior")


def summary_table(solved: Iterable[tuple[Model, Solution]], columns: Sequence[str]) -> Table:
    """A model has a row if all the columns have a formula for it, and its data are exact."""
    has_prior = any(column != "mle" for column in columns)
    rows = []
    for model, solution in solved:
        cells = [_cell(model, column, solution.results.get(column)) for column in columns]
        prior = [tuple(prior.named for prior in model.priors)] if has_prior else []
        row = (model.observation.named, *prior, *cells)
        if all(cells) and row not in rows and model.censoring is None:
            rows.append(row)
    headings = ("observation", *["prior"] * has_prior, *columns)
    return Table(tuple(Phrase(f"summary.{heading}") for heading in headings), tuple(rows))


def _cell(model: Model, column: str, result: Result) -> tuple[Filling, ...]:
    """Only for a single unknown, since with several the formulas lean on names that the derivation introduces."""
    if not isinstance(result, Mapping) or len(model.unknowns) > 1:
        return ()
    (unknown,) = model.unknowns
    if column != "posterior":
        quantity = result[name_of(unknown)]
        return (quantity.formula,) if isinstance(quantity, Quantity) and quantity.formula is not None else ()
    family, parameters = FAMILIES.get(str(result["family"])), result.get("parameters")
    if family is None or not isinstance(parameters, Mapping):
        return ()
    arguments = {name: quantity.formula for name, quantity in parameters.items() if isinstance(quantity, Quantity)}
    posterior = family(unknown, arguments, model.categories)
    same_family = getattr(model.priors[0], "family", None) is family and not posterior.categories
    return posterior.positional if same_family else (posterior.named,)
