"""Formulas as pictures, and captions with formulas in them, by matplotlib's mathtext."""

import base64
import functools
import html
import io
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ricci_gui.plots.markup import (
    escape_mathtext,
    formula,
    literal,
    plain,
    split_formulas,
    to_mathtext,
    unicode_scripts,
)

_REGULAR = 400  # the weight of a font
_FAMILIES = "STIXGeneral", "DejaVu Sans"
_STYLE = {
    "font.family": list(_FAMILIES),
    "mathtext.fontset": "stix",
    "text.usetex": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "path",
    "svg.hashsalt": "ricci-gui",
}
_SYNONYMS = {
    "le": "leq",
    "ge": "geq",
    "ne": "neq",
    "tfrac": "frac",
    "lvert": "vert",
    "rvert": "vert",
    "lVert": "Vert",
    "rVert": "Vert",
}
_lock = threading.RLock()


def house_style(font_size: float, more_fonts: Sequence[str] = ()) -> dict[str, object]:
    """`more_fonts` may be OpenType, which a PDF can embed only as Type 3."""
    more = {"font.family": [*_FAMILIES, *more_fonts], "pdf.fonttype": 3} if more_fonts else {}
    return {**_STYLE, "font.size": font_size, **more}


@contextmanager
def matplotlib_style(font_size: float = 10, more_fonts: Sequence[str] = ()) -> Iterator[None]:
    """matplotlib's settings and its parser are global, so one thread uses it at a time."""
    import matplotlib
    import matplotlib.style

    with _lock, matplotlib.style.context(["default", house_style(font_size, more_fonts)]):
        yield


@functools.lru_cache(512)
def usable(formula: str) -> str | None:
    """The formula as mathtext knows it, or None if it cannot be set."""
    from matplotlib.mathtext import MathTextParser

    formula = re.sub(
        r"\\([A-Za-z]+)", lambda match: "\\" + _SYNONYMS.get(match[1], match[1]), " ".join(formula.split())
    )
    formula = re.sub(r"\\(d?frac) ?(\d)(\d)", r"\\\1{\2}{\3}", formula)
    formula = re.sub(r"\\mathbb ?(\{\w\}|\w)", r"\\mathrm{\\mathbb{\1}}", formula)  # upright, as in TeX
    try:
        with matplotlib_style():
            parsed = MathTextParser("path").parse(f"${formula}$") if len(formula) < 600 else None
    except ValueError, RecursionError:
        return None
    return formula if parsed and 0 < parsed.width < 3000 and 0 < parsed.height < 500 else None


@functools.lru_cache(256)
def formula_image(formula: str, colour: str, pixels: float, most_width: float = 1e4) -> str:
    """An <img> tag, drawn at three times its size so that it is sharp on any screen."""
    from matplotlib.figure import Figure
    from matplotlib.font_manager import FontProperties
    from matplotlib.mathtext import MathTextParser

    with matplotlib_style():
        font = FontProperties(size=pixels)
        text = f"${formula}$"
        picture = io.BytesIO()
        width, height, depth, *_ = MathTextParser("path").parse(text, 72, font)
        # Padded evenly about the height of the text's middle, on which Qt centres it.
        middle = 0.17 * pixels
        half = max(height - depth - middle, depth + middle) + 1
        width = width + 2
        figure = Figure((width / 72, 2 * half / 72))
        figure.text(1 / width, 0.5 - middle / (2 * half), text, fontproperties=font, color=colour)
        figure.savefig(picture, dpi=216, format="png", transparent=True)
    shrink = min(1, most_width / width)
    source = base64.b64encode(picture.getvalue()).decode()
    size = f'width="{round(width * shrink)}" height="{round(2 * half * shrink)}"'
    return f'<img src="data:image/png;base64,{source}" {size} style="vertical-align: middle">'


def _parts(caption: str) -> Iterator[tuple[str, bool]]:
    """Text and formulas; a formula that cannot be set stays as it was typed."""
    for index, part in enumerate(split_formulas(caption)):
        if index % 2 == 0:
            yield part, False
        elif formula := usable(part):
            yield formula, True
        else:
            yield f"${part}$", False


def typed(text: str) -> str:
    """The user's text as a label, in which only $formulas$ are markup."""
    return "".join(formula(part) if is_formula else literal(part) for part, is_formula in _parts(text))


def as_typed(label: str) -> str:
    """What the user would type to get this label."""
    return re.sub(
        r"(?<!\\)\$.*?(?<!\\)\$", lambda formula: re.sub(r" (?=[_^$}])", "", formula[0]), to_mathtext(label)
    )


@functools.cache
def _letters_of(family: str) -> frozenset[int]:
    from matplotlib import font_manager

    path = font_manager.findfont(font_manager.FontProperties(family=[family]), fallback_to_default=False)
    return frozenset(font_manager.get_font(path).get_charmap())


def _lacking(text: str, family: str) -> set[str]:
    return {letter for letter in text if ord(letter) not in _letters_of(family) and letter.isprintable()}


def fonts_for(text: str) -> tuple[list[str], set[str]]:
    """Installed fonts for letters that the usual ones lack, such as Chinese; and the letters left."""
    from matplotlib import font_manager

    fonts = []
    with _lock:
        lacking = _lacking(text, _FAMILIES[0]) & _lacking(text, _FAMILIES[1])
        installed = {
            font.name for font in font_manager.fontManager.ttflist if lacking and font.weight == _REGULAR
        }
        for family in sorted(name for name in installed if not re.search("(?i)last ?resort|emoji", name)):
            left = _lacking("".join(lacking), family) if lacking else lacking
            fonts += [family] * (left != lacking)
            lacking = left
    return fonts, lacking


def set_label(label: str) -> str:
    """For matplotlib, which turns to other fonts only in a text that has no formula."""
    with _lock:
        is_usual = not _lacking(plain(label), _FAMILIES[0])
    return to_mathtext(label) if is_usual else escape_mathtext(unicode_scripts(label))


def caption_html(caption: str, colour: str, pixels: float) -> str:
    return "".join(
        formula_image(part, colour, 1.12 * pixels) if is_formula else html.escape(part).replace("\n", "<br>")
        for part, is_formula in _parts(caption)
    )


def caption_mathtext(caption: str, columns: int = 1000) -> str:
    """Wrapped at about so many characters, and never inside a formula."""
    text = ""
    used = 0.0
    with _lock:
        is_usual = not _lacking(caption, _FAMILIES[0])
    in_words = "\n".join(unicode_scripts(typed(line)) for line in caption.split("\n") if not is_usual)
    for part, is_formula in _parts(caption) if is_usual else [(in_words, False)]:
        for word in [part] if is_formula else re.findall(r"\n|[^\S\n]+|\S+", part):
            length = (
                len(re.sub(r"\\[A-Za-z]+", "x", word).translate(dict.fromkeys(b"{}_^")))
                if is_formula
                else len(word)
            )
            if word == "\n" or (used + length > columns and text.endswith(" ")):
                text = text.rstrip(" ") + "\n"
                used = 0
            if word != "\n":
                text += f"${word}$" if is_formula else escape_mathtext(word)
                used += length
    return text


def formula_lines(formula: str, colour: str, pixels: float, width: float) -> str:
    """A long formula in pieces that can wrap: after a relation, a comma or a sum outside braces."""
    pieces = []
    depth = 0
    start = 0
    for match in re.finditer(r"[{}]|\\leq |\\geq |[;,]\\ |\\Rightarrow|\)\+", formula):
        depth += {"{": 1, "}": -1}.get(match[0], 0)
        is_bracketed = formula.count("(", 0, match.end()) > formula.count(")", 0, match.end())
        is_event = is_bracketed and match[0] == "\\geq "
        if not depth and not is_event and match[0] != "}" and match.end() - start > 25:
            pieces.append(formula[start : match.end()].removesuffix("\\ "))
            start = match.end()
    # Brackets that span pieces cannot be sized together.
    formulas = (
        usable(p) or usable(re.sub(r"\\(left|right)\b", "", p))
        for p in (*pieces, formula[start:])
        if p.strip()
    )
    return " ".join(formula_image(piece or "?", colour, pixels, width) for piece in formulas)


def unset_formulas(caption: str) -> list[str]:
    return [formula for formula in split_formulas(caption)[1::2] if not usable(formula)]
