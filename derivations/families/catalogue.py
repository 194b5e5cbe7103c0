"""Every family by name. Where two fit one density, the earlier gives it its name."""

from derivations.families import continuous, discrete, multivariate
from derivations.families.family import Family

FAMILIES = {
    family.name: family
    for module in (discrete, continuous, multivariate)
    for family in vars(module).values()
    if isinstance(family, Family)
}
