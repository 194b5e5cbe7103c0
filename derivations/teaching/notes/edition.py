"""Which form of a chapter is built, and what the build has to tell its author."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Edition:
    """Marks or reasons that an edition leaves out are left out of every block."""

    solutions: bool = False
    marks: bool = True
    reasons: bool = True

    def named(self, stem: str) -> str:
        """The solutions never take the place of the handout."""
        return f"{stem}-solutions" if self.solutions else stem


HANDOUT = Edition()


@dataclass
class Remarks:
    """``slips`` are the wrong formulas in the author's own prose."""

    slips: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
