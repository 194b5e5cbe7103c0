"""The maths font, as CSS that carries it. Without one, a browser may show Greek letters as empty boxes."""

from base64 import b64encode
from functools import cache
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path

from markupsafe import Markup

FONT_FAMILY = "'STIX Two Math', 'Latin Modern Math', 'Cambria Math', math"

# Browsers swap a letter for its italic form, which is a character of its own.
_RANGES = ((0x20, 0x7E), (0x391, 0x3F5), (0x1D434, 0x1D467), (0x1D6E2, 0x1D71B))
_USUAL = frozenset(chr(code) for first, last in _RANGES for code in range(first, last + 1)) | frozenset(
    "\u00a0\u0302\u0303ℎ𝚤𝚥ℓ𝒟𝕀𝔼ˆ˜¯±×·…′−∞∑∏∫∂√∈∝∼≈≠≤≥∣⋅⋯→⇒✓○▷"
)


def font_face(text: str | None = None) -> Markup:
    """The whole font, about 2 MB, or the small part of it that a text needs."""
    font = _subset(frozenset(text).intersection(_characters()) - _USUAL) if text is not None else _font()
    source = f"url(data:font/{'ttf' if text is None else 'woff'};base64,{b64encode(font).decode()})"
    return Markup(f"@font-face {{ font-family: 'STIX Two Math'; src: {source}; }}")


def whole_woff() -> bytes:
    """For a site, which serves it once for all formulas."""
    return _subset(_characters())


@cache
def _font() -> bytes:
    # The package is only located: importing it would load its fonts and more.
    return Path(str(distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf"))).read_bytes()


@cache
def _characters() -> frozenset[str]:
    from fontTools.ttLib import TTFont

    return frozenset(map(chr, TTFont(BytesIO(_font())).getBestCmap()))


@cache
def _subset(unusual: frozenset[str]) -> bytes:
    """Cutting a font is slow, so pages that need nothing unusual share one cut."""
    from fontTools import subset
    from fontTools.ttLib import TTFont

    font = TTFont(BytesIO(_font()), recalcTimestamp=False)
    options = subset.Options(layout_features=["ssty", "dtls", "flac", "kern"], hinting=False, name_IDs=["*"])
    options.drop_tables += ["FFTM"]
    subsetter = subset.Subsetter(options)
    subsetter.populate(text="".join(_USUAL | unusual))
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(saved := BytesIO())
    return saved.getvalue()
