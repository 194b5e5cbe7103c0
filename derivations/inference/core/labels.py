"""The labels of groups and classes, as the numbers 1..K."""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from unicodedata import normalize

from msgspec import Struct, field
from sympy import Expr, Integer

from derivations.errors import InputError
from derivations.families.discrete import CATEGORICAL
from derivations.inference.core.samples import Sample
from derivations.inference.core.settings import MOST_CATEGORIES
from derivations.models.model import Model
from derivations.phrases import words
from derivations.reading.data.bulk import Source, listed
from derivations.reading.data.lists import Listing
from derivations.reading.data.numbers import column_named, holds_numbers, numbers_in, require_no_summary
from derivations.reading.data.tables import is_missing, missing_value, on_line
from derivations.terms.context import Value
from derivations.terms.symbols import name_of, owner


class _Column(Struct, frozen=True):
    """The labels of one variable: numbers if all of them are, and otherwise words."""

    variable: Expr
    cells: Sequence[str]
    meanings: Mapping[str, Expr | str]  # of each distinct cell
    is_in_table: bool


class Labels(Struct):
    """``names`` are the labels in the order of their new numbers, for each variable that had others.

    ``largest`` has the greatest label in each range, by its size, and the variable that holds it.
    """

    values: dict[Expr, Value] = field(default_factory=dict)
    names: dict[Expr, tuple[str, ...]] = field(default_factory=dict)
    largest: dict[Expr, tuple[int, Expr]] = field(default_factory=dict)

    def add(self, size: Expr, columns: Sequence[_Column], is_told: bool) -> None:
        """Variables that pick in one range, such as the home and the away team, are numbered together."""
        found = {meaning for column in columns for meaning in column.meanings.values()}
        if _are_kept(found, columns, is_told):
            numbers = {label: label for label in found}
        else:
            _require_distinct(found, columns[0].variable)
            ordered = sorted(found, key=_natural if any(isinstance(label, str) for label in found) else None)
            numbers = {label: Integer(number) for number, label in enumerate(ordered, 1)}
            texts = {meaning: cell for column in columns for cell, meaning in column.meanings.items()}
            self.names |= {
                column.variable: tuple(label if isinstance(label, str) else texts[label] for label in ordered)
                for column in columns
            }
        for column in columns:
            by_cell = {cell: numbers[meaning] for cell, meaning in column.meanings.items()}
            self.values[owner(column.variable)] = tuple(map(by_cell.__getitem__, column.cells))
            self.note(size, column.variable, max(by_cell.values()))

    def note(self, size: Expr, variable: Expr, label: Expr) -> None:
        if label.is_Integer and label > self.largest.get(size, (0,))[0]:
            self.largest[size] = int(label), variable

    def sizes(self, model: Model, values: Mapping[Expr, Value]) -> dict[Expr, Value]:
        """The sizes that nothing but the labels tells. Refuses labels that do not fit a size that is told."""
        sizes, picked = {}, {limits[2] for limits in model.labels.values()}
        for size, (largest, variable) in self.largest.items():
            count, gaps = values.get(size, size), {"name": name_of(variable), "size": size, "largest": largest}
            if isinstance(count, Integer):
                if variable in self.names and count != largest:
                    raise InputError(words("labels.other_count", count=count, **gaps))
                if count < largest:
                    raise InputError(words("labels.too_large", count=count, **gaps))
            elif largest > MOST_CATEGORIES:
                raise InputError(words("labels.too_many", most=f"{MOST_CATEGORIES:,}", **gaps))
            elif size in picked or variable in self.names:
                sizes[size] = Integer(largest)
        return sizes


def ranges_of_labels(model: Model) -> dict[Expr, Expr]:
    """The size of each label's range. Beyond one sample, any observed category counts as a label."""
    observed = () if model.is_one_sample else map(model.distribution, model.observed)
    categories = (d for d in observed if getattr(d, "family", None) is CATEGORICAL)
    sizes = {d.variate: model.context.domain_of(d.variate).upper for d in categories}
    return sizes | {label: limits[2] for label, limits in model.labels.items()}


def read_labels(
    model: Model, samples: Sequence[Sample], named: Mapping[str, Source], values: Mapping[Expr, Value]
) -> Labels:
    """From the data, the settings or a column beside the data. ``values`` has the other settings and the state."""
    labels, columns = Labels(), dict[Expr, list[_Column]]()
    for variable, size in ranges_of_labels(model).items():
        name, plates = name_of(variable), model.variable(variable).plates
        own = [listed(named[name])] if name in named else [s.listing for s in samples if s.variate == variable]
        tables = (s.listing for s in samples if (s.plate,) == plates and len(s.listing.table.columns) > 1)
        if not own and isinstance(given := values.get(owner(variable)), tuple):
            labels.note(size, variable, max(given))
        elif variable not in model.unknowns:
            for listing in (own or [table for table in tables if column_named(name, table) is not None])[:1]:
                columns.setdefault(size, []).append(_column(variable, listing))
    for size, together in columns.items():
        labels.add(size, together, is_told=size.is_number or size in values)
    return labels


def _column(variable: Expr, listing: Listing) -> _Column:
    name, table = name_of(variable), listing.table
    place = column_named(name, listing) if table.columns[1:] else 0
    if place is None:
        raise InputError(words("samples.no_column" if table.names else "labels.rows", name=name))
    require_no_summary(table, [place])
    cells = list(table.columns[place])
    lines = dict(zip(reversed(cells), reversed(table.lines), strict=True))
    for cell in filter(is_missing, lines):
        raise missing_value(cell, words("data.in_column", place=on_line(lines[cell]), name=name))
    meanings: Sequence[Expr | str] = [" ".join(normalize("NFC", cell).split()) for cell in lines]
    if all(holds_numbers([cell]) and not cell.isalpha() for cell in lines):
        distinct = table._replace(names=(), columns=[list(lines)], lines=list(lines.values()), labels=())
        meanings = numbers_in(listing._replace(table=distinct), 0)
    return _Column(variable, cells, dict(zip(lines, meanings, strict=True)), bool(table.names))


def _are_kept(found: set[Any], columns: Sequence[_Column], is_told: bool) -> bool:
    """Whether the labels are 1..K already. In a table, a few large numbers such as 308 and 330 are names."""
    if any(isinstance(label, str) for label in found):
        return False
    others = sorted(label for label in found if not (isinstance(label, Integer) and label > 0))
    if all(column.is_in_table for column in columns):
        return not others and (is_told or 2 * len(found) > max(found))
    for column in columns:
        for cell in (cell for cell, label in column.meanings.items() if label in others[:1]):
            raise InputError(words("labels.outside", name=name_of(column.variable), label=cell))
    return True


def _require_distinct(found: set[Expr | str], variable: Expr) -> None:
    """Ctrl beside ctrl is a slip, but genotypes such as Aa and aa are not."""
    spellings: dict[str, str] = {}
    for label in sorted(label for label in found if isinstance(label, str) and len(label) > 2):
        if (other := spellings.setdefault(label.casefold().rstrip("."), label)) != label:
            raise InputError(words("labels.alike", name=name_of(variable), first=other, second=label))


def _natural(label: Expr | str) -> tuple[list[str | int], str]:
    """So that site2 comes before site10."""
    parts = re.split(r"([0-9]{1,18})", str(label).casefold())
    return [int(part) if position % 2 else part for position, part in enumerate(parts)], str(label)
