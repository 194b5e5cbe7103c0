"""The house style, and the step from a drawing to the bytes of an image."""

import io
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from derivations.phrases.language import in_this_language, language
from render.document import Figure, Text
from render.languages import FONTS

if TYPE_CHECKING:
    import matplotlib.figure


class Pen(NamedTuple):
    """A colour, with the dashes of a line and the hatching of a bar that tell it apart where colour does not."""

    color: str
    linestyle: str
    hatch: str


# Hues from Okabe and Ito's set for colour blindness, and a grey.
PALETTE = {
    "prior": Pen("#666666", "--", "////"),
    "likelihood": Pen("#D55E00", "-.", "...."),
    "posterior": Pen("#0072B2", "-", ""),
    "other": Pen("#009E73", ":", "xxxx"),
}
COMPONENTS = (
    Pen("#0072B2", "--", ""),
    Pen("#D55E00", "-.", "////"),
    Pen("#009E73", ":", "...."),
    Pen("#CC79A7", "--", "xxxx"),
    Pen("#E69F00", "-.", "\\\\\\\\"),
    Pen("#56B4E9", ":", "----"),
)
# What each format would otherwise stamp with the date or a version.
_METADATA: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "svg": {"Creator": None, "Date": None, "Format": None, "Type": None},
    "pdf": {"Creator": None, "Producer": None, "CreationDate": None},
}
FORMATS = tuple(_METADATA)
WIDTH = 6.0  # inches, an A4 page's column of text
_STYLE: dict[str, Any] = {
    "font.size": 10.5,
    "mathtext.fontset": "stix",
    "text.parse_math": False,
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "hatch.linewidth": 0.5,
    "lines.linewidth": 1.6,
    "legend.frameon": False,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,
}


def figure(name: str, caption: Text, draw: Callable[["matplotlib.figure.Figure"], None], height: float) -> Figure:
    """A figure ``height`` inches high, drawn only when its image is asked for.

    Labels print as typed, dollar signs included. For a formula, pass ``parse_math=True`` with that label.
    """

    @cache
    def image(form: str) -> bytes:
        import matplotlib.figure
        import matplotlib.style

        # The salt makes an SVG's ids the same on every run, and different from those of others on the same page.
        with matplotlib.style.context(["default", _STYLE | {"svg.hashsalt": name, "font.family": _fonts()}]):
            sheet = matplotlib.figure.Figure(figsize=(WIDTH, height), layout="constrained")
            draw(sheet)
            sheet.savefig(file := io.BytesIO(), format=form, metadata=_METADATA[form])
        return file.getvalue()

    return Figure(name, caption, in_this_language(image))


def _fonts() -> list[str]:
    """Two that come with matplotlib, and then those installed for the language."""
    from matplotlib.font_manager import fontManager

    own = [font for tag, fonts in FONTS.items() if tag.startswith(language()) for font in fonts]
    # Of a collection such as Noto CJK, matplotlib may list only the first face, which is the Japanese one.
    wanted, installed = [*own, *FONTS["ja"]] if own else [], set(fontManager.get_font_names())
    return ["STIXGeneral", "DejaVu Sans", *(font for font in wanted if font in installed)]
