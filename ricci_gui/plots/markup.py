"""Labels are plain Unicode with _ and ^ for scripts, as in κ_Σ^c. This sets them in each medium.

Text inside `literal` or “quotes” is the user's, and is never read as markup.
"""

import html
import re
from collections.abc import Callable, Iterator

_OPEN, _CLOSE = "\u2068", "\u2069"
_GREEK = {
    "α": "alpha",
    "β": "beta",
    "γ": "gamma",
    "δ": "delta",
    "ε": "epsilon",
    "κ": "kappa",
    "λ": "lambda",
    "π": "pi",
    "ρ": "rho",
    "σ": "sigma",
    "Σ": "Sigma",
    "∞": "infty",
}
_SCRIPT = r"[_^](?:\{[^{}]*\}|[^\W_]|∞)"
_LETTER = r"(?<!^\()(?<![A-Za-z'’.])[B-HJ-Zb-z](?![A-Za-z0-9])(?<!\de)"
_TOKEN = re.compile(
    rf"({_OPEN}[^{_CLOSE}]*{_CLOSE}|“[^”]*”)|(σ̂|[α-ωΣ]|{_LETTER}|[A-Za-z0-9)|](?={_SCRIPT}))((?:{_SCRIPT}){{0,2}})"
)
_SMALL = {"_": ("0123456789aijkmpsx", "₀₁₂₃₄₅₆₇₈₉ₐᵢⱼₖₘₚₛₓ"), "^": ("0123456789−ckp/", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᶜᵏᵖᐟ")}
_CONTROL = re.compile(f"[\x00-\x1f\x7f{_OPEN}{_CLOSE}\ud800-\udfff\ufffe\uffff]")


def literal(text: object) -> str:
    return f"{_OPEN}{_CONTROL.sub(' ', str(text))}{_CLOSE}"


def _pieces(text: str) -> Iterator[tuple[str, list[tuple[str, str]] | None]]:
    """Runs of text with None, and symbols with their scripts."""
    done = 0
    for match in _TOKEN.finditer(text):
        yield text[done : match.start()], None
        done = match.end()
        if match[1]:
            yield match[1].strip(_OPEN + _CLOSE), None
        else:
            yield match[2], [(script[0], script[1:].strip("{}")) for script in re.findall(_SCRIPT, match[3])]
    yield text[done:], None


def plain(text: str) -> str:
    """For a terminal, a spreadsheet or a screen reader."""
    return "".join(
        piece + "".join(mark + (s if len(s) == 1 or s.isalpha() else f"({s})") for mark, s in scripts or ())
        for piece, scripts in _pieces(text)
    )


def unicode_scripts(text: str) -> str:
    """For a widget that takes only plain text: scripts as Unicode characters, where those exist."""

    def script(mark: str, text: str) -> str:
        letters, small = _SMALL[mark]
        return (
            text.translate(str.maketrans(letters, small))
            if set(text) <= set(letters)
            else text
            if mark == "_"
            else f"^({text})"
        )

    return "".join(
        piece + "".join(script(*found) for found in scripts or ()) for piece, scripts in _pieces(text)
    )


def to_html(text: str) -> str:
    def italic(symbol: str) -> str:
        if symbol == "σ̂":  # screen fonts draw the combining hat through the letter
            return "<i>σ</i>ˆ"
        is_variable = len(symbol) == 1 and symbol.isalpha() and symbol != "Σ"
        return f"<i>{symbol}</i>" if is_variable else html.escape(symbol)

    def tagged(mark: str, script: str) -> str:
        tag = "sub" if mark == "_" else "sup"
        return f"<{tag}>{italic(script)}</{tag}>"

    return "".join(
        html.escape(piece)
        if scripts is None
        else italic(piece) + "".join(tagged(*script) for script in scripts)
        for piece, scripts in _pieces(text)
    )


def to_unbroken_html(text: str) -> str:
    return to_html(text).replace(" ", "&nbsp;")


def _with_math(text: str, escape: Callable[[str], str]) -> str:
    def symbols(part: str) -> str:
        if (len(part) > 2 and part.isalpha()) or part == "ps":
            return rf"\mathrm{{{part}}}"
        return "".join(f"\\{_GREEK[c]} " if c in _GREEK else c for c in part.replace("−", "-")).replace(
            "\\sigma ̂", r"\hat{\sigma}"
        )

    parts = []
    for piece, scripts in _pieces(text):
        if scripts is None:
            parts += [escape(piece)] * bool(piece)
            continue
        formula = symbols(piece) + "".join(f"{mark}{{{symbols(script)}}}" for mark, script in scripts)
        if parts and parts[-1].startswith("$"):  # $$ would open a display
            formula = parts.pop()[1:-1] + formula
        parts.append(f"${formula}$")
    return "".join(parts)


def escape_mathtext(text: str) -> str:
    # A backslash must not swallow a dollar that follows it.
    return re.sub(r"\\(?=\$|$)", "\\\\\u200a", text).replace("$", r"\$")


def to_mathtext(text: str) -> str:
    return _with_math(text, escape_mathtext)


def to_latex(text: str) -> str:
    from pylatexenc.latexencode import unicode_to_latex

    def escape(piece: str) -> str:
        coded = unicode_to_latex(
            piece.replace("‖", "∥"), unknown_char_policy="replace", unknown_char_warning=False
        )
        return str(coded).replace("|", r"\textbar{}").replace("[", "{[}").replace("]", "{]}")

    return _with_math(text, escape)


def split_formulas(caption: str) -> list[str]:
    """A caption, with its $formulas$ at the odd positions. Prices such as $5 and $6 stay text."""
    parts = re.split(r"(?<!\\)\$(?=\S)([^$]*[^$\s\\])\$(?!\d)", caption)
    return [part if index % 2 else part.replace(r"\$", "$") for index, part in enumerate(parts)]
