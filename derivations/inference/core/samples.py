"""Which of the user's lists and tables holds each observed variable."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice

from msgspec import Struct
from sympy import Expr, Tuple

from derivations.errors import InputError
from derivations.families.family import Distribution
from derivations.models.model import Model
from derivations.phrases import Phrase, words
from derivations.reading.data.bulk import Source, lines_of, listed, listed_in_floats
from derivations.reading.data.lists import Listing
from derivations.reading.data.matrices import numbered_columns
from derivations.reading.data.numbers import column_named
from derivations.reading.syntax.spelling import suggestion
from derivations.terms.matrices import Matrix
from derivations.terms.symbols import name_of, plain_name

WHOLE = ""  # in the place of a name, for a list or a table that is given without one

_HEAD = 12  # lines, among which a table's heading is
_HEADING = re.compile(r"(.*?)(?:_[in]| ?[(\[].*[)\]]|[_. ]?[0-9]+)?")


class Sample(Struct, frozen=True):
    """An observed variable, with the list or table in which it stands, and that as it was typed."""

    distribution: Distribution
    plate: Tuple
    listing: Listing
    text: str = ""

    @property
    def variate(self) -> Expr:
        return self.distribution.variate

    @property
    def name(self) -> str:
        return name_of(self.variate)


def headings_of(source: Source | None) -> set[str]:
    """The names for which a table may have columns: x for ``X``, ``x_n``, ``x (cm)`` and ``x1``."""
    if isinstance(source, str):
        source = "\n".join(islice(lines_of(source), _HEAD)) if "\n" in source else None
    names: Sequence[str] = ()
    with suppress(InputError):
        names = listed(source).table.names if source else ()
    stems = {stem[1] for name in names if (stem := _HEADING.fullmatch(plain_name(name)))}
    return {*map(plain_name, names), *stems, *map(str.lower, stems)}


def beside(model: Model, plate: Tuple) -> list[Expr]:
    """The knowns that have one value for each observation of a sample."""
    return [known for known in model.knowns if model.variable(known).plates == (plate,)]


def by_variable(model: Model, data: Mapping[str, Source]) -> dict[str, Source]:
    """The data under the model's own names, so x for x_n. They may also be given for what is ``beside`` a sample."""
    variables = [*model.observed, *(known for plate in model.samples for known in beside(model, plate))]
    names = {f"{name_of(v)}_{model.variable(v).plates[0][0]}": name_of(v) for v in variables}
    names |= {name: name for name in (WHOLE, *map(name_of, variables))}
    for name in data:
        if name not in names:
            raise InputError(_why_no_data(name, model))
    return {names[name]: source for name, source in data.items()}


def samples_in(model: Model, data: Mapping[str, Source]) -> list[Sample]:
    """One for each observed variable, or none if there are no data."""
    if data.keys().isdisjoint((WHOLE, *map(name_of, model.observed))):
        return []
    sources = {x: name_of(x) if name_of(x) in data else WHOLE for x in model.observed}
    if WHOLE in data and WHOLE not in sources.values():
        raise InputError(words("samples.left_over"))
    has_matrices, samples = any(isinstance(name, Matrix) for name in model.context.variables), []
    for key in dict.fromkeys(sources.values()):
        sharing = [x for x in model.observed if sources[x] == key]
        if key not in data:
            raise InputError(words("samples.missing", name=name_of(sharing[0])))
        source, in_rows = data[key], any(isinstance(x, Matrix) for x in sharing)
        listing = listed_in_floats(source, in_rows) if has_matrices else listed(source)
        plates = {x: model.variable(x).plates[0] for x in sharing}
        for x, plate in plates.items():
            distribution = model.distribution(x)
            assert isinstance(distribution, Distribution)
            if sharing[1:] and not isinstance(x, Matrix):
                _require_column(distribution, listing)
            own = _down_to_last(listing, name_of(x)) if len(set(plates.values())) > 1 else listing
            samples.append(Sample(distribution, plate, own, source if isinstance(source, str) else ""))
    return samples


def _require_column(distribution: Distribution, listing: Listing) -> None:
    name = name_of(distribution.variate)
    if column_named(name, listing) is None and not (distribution.total is not None and numbered_columns(name, listing)):
        raise InputError(words("samples.no_column" if listing.table.names else "samples.unnamed", name=name))


def _down_to_last(listing: Listing, name: str) -> Listing:
    """In a table of samples that differ in size, the shorter columns end in empty cells."""
    table, place = listing.table, column_named(name, listing)
    end = len(table.lines)
    while place is not None and end > 1 and table.columns[place][end - 1] in ("", "nan"):
        end -= 1
    columns = [cells[:end] for cells in table.columns]
    return listing._replace(table=table._replace(columns=columns, lines=table.lines[:end], labels=table.labels[:end]))


def _why_no_data(name: str, model: Model) -> Phrase:
    if name in model.names:
        return words("samples.not_observed", name=name)
    observed = list(map(name_of, model.observed))
    return words("samples.unknown", name=name, hint=suggestion(name, observed))
