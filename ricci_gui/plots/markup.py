"""Labels are plain Unicode with _ and ^ for scripts, as in κ_Σ^c. This sets them in each medium.

Mathematics is a symbol that stands alone, with its scripts. A script is one character, or is in braces.
So x_1 and t_{mix} are mathematics, and rate_in and k_max are words. Text inside `literal` or “quotes”
is the user's, and is never read as markup. A `formula` is TeX that the user typed on purpose.
"""

import functools
import html
import re
from collections.abc import Callable, Iterator

_OPEN, _CLOSE = "\u2068", "\u2069"
_TEX_OPEN, _TEX_CLOSE = "\u2066", "\u2067"
_FORMULA = re.compile(f"{_TEX_OPEN}([^{_TEX_CLOSE}]*){_TEX_CLOSE}")
_USERS_TEXT = f"{_OPEN}[^{_CLOSE}]*{_CLOSE}|“[^”]*”"
_SCRIPT = r"[_^](?:\{[^{}]*\}|[A-Za-z0-9](?![A-Za-z])|[α-ωΑ-Ω∞])"
_GREEK = "σ̂|[α-ωΓΔΘΛΞΠΣΦΨΩ]"
_NOT_IN_A_WORD = r"(?<![A-Za-z_])"
_SCRIPTED = rf"(?:{_NOT_IN_A_WORD}[A-Za-z]|[0-9)|])(?={_SCRIPT})"
# Not "a", "A" or "I", which are words; nor a panel's "(b)", the "s" of "’s", or the "e" of "1e9".
_LETTER = rf"(?<!^\()(?<!['’.]){_NOT_IN_A_WORD}[B-HJ-Zb-z](?![A-Za-z0-9_])(?<!\de)"
_TOKEN = re.compile(rf"({_USERS_TEXT})|({_GREEK}|{_SCRIPTED}|{_LETTER})((?:{_SCRIPT}){{0,2}})")
_SMALL = {"_": ("0123456789aijkmpsx", "₀₁₂₃₄₅₆₇₈₉ₐᵢⱼₖₘₚₛₓ"), "^": ("0123456789−ckp/", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᶜᵏᵖᐟ")}
_CONTROL = re.compile(f"[\x00-\x1f\x7f{_OPEN}{_CLOSE}{_TEX_OPEN}{_TEX_CLOSE}\ud800-\udfff\ufffe\uffff]")
_BEYOND_PDFLATEX = re.compile(
    "[^\x00-\u0148\u014a-\u017f\u0302Α-Ωα-ω\u2000-\u200a‐‒-…‰′″‹›⁰-ₜ€ℂℓℕℚℝ™ℤ←-↙↦⇐-⇕∀-∞∣-∫∼≃≅≈≠≡≤≥≪≫⊂-⊋⊕⊗⊤⊥⌈-⌋]"
)
_REMEMBERED_TEXTS = 512  # labels are the same from frame to frame


def literal(text: object) -> str:
    return f"{_OPEN}{_CONTROL.sub(' ', str(text))}{_CLOSE}"


def formula(tex: str) -> str:
    """mathtext must be able to set it."""
    return f"{_TEX_OPEN}{_CONTROL.sub(' ', tex)}{_TEX_CLOSE}"


def reworded(text: str, pattern: str, new: str) -> str:
    """As `re.sub`, outside the user's text."""
    found = re.compile(f"(?:{pattern})|(?P<kept>{_USERS_TEXT}|{_FORMULA.pattern})")
    return found.sub(lambda match: match["kept"] or match.expand(new), text)


def with_symbol(text: str, old: str, new: str) -> str:
    return reworded(text, re.escape(old), new)


def _approximation(match: re.Match[str]) -> str:
    """A formula as markup, for a medium that has no TeX."""
    from pylatexenc.latex2text import LatexNodes2Text

    def letters(tex: str) -> str:
        return str(LatexNodes2Text().latex_to_text(f"${tex}$")) if tex.strip() else tex

    parts = re.split(r"([_^])(\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+|.)", match[1])
    scripts = (f"{mark}{{{letters(script)}}}" for mark, script in zip(parts[1::3], parts[2::3], strict=True))
    return "".join(letters(run) + script for run, script in zip(parts[::3], [*scripts, ""], strict=True))


def _pieces(text: str) -> Iterator[tuple[str, list[tuple[str, str]] | None]]:
    """Runs of text with None, and symbols with their scripts."""
    done = 0
    text = _FORMULA.sub(_approximation, text)
    for match in _TOKEN.finditer(text):
        yield text[done : match.start()], None
        done = match.end()
        if match[1]:
            yield match[1].strip(_OPEN + _CLOSE), None
        else:
            yield match[2], [(script[0], script[1:].strip("{}")) for script in re.findall(_SCRIPT, match[3])]
    yield text[done:], None


@functools.lru_cache(_REMEMBERED_TEXTS)
def plain(text: str) -> str:
    """For a terminal, a spreadsheet or a screen reader."""
    return "".join(
        piece + "".join(mark + (s if len(s) == 1 or s.isalpha() else f"({s})") for mark, s in scripts or ())
        for piece, scripts in _pieces(text)
    )


@functools.lru_cache(_REMEMBERED_TEXTS)
def unicode_scripts(text: str) -> str:
    """For a widget that takes only plain text: scripts as Unicode characters, where those exist."""

    def script(mark: str, text: str) -> str:
        letters, small = _SMALL[mark]
        if set(text) <= set(letters):
            return text.translate(str.maketrans(letters, small))
        return text if mark == "_" else f"^({text})"

    return "".join(
        piece + "".join(script(*found) for found in scripts or ()) for piece, scripts in _pieces(text)
    )


@functools.lru_cache(_REMEMBERED_TEXTS)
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


@functools.cache
def _command(character: str) -> str:
    """One character as TeX writes it in a formula."""
    from pylatexenc.latexencode import unicode_to_latex

    if character.isascii():
        return character
    coded = str(unicode_to_latex(character, replacement_latex_protection="none"))
    command = re.fullmatch(r"\\ensuremath\{(.*)\}", coded)
    return f"{command[1]} " if command else coded


def _symbols(part: str) -> str:
    if (len(part) > 2 and part.isascii() and part.isalpha()) or part == "ps":
        return rf"\mathrm{{{part}}}"
    return "".join(map(_command, part.replace("−", "-").replace("σ̂", r"\hat{\sigma}")))


def _with_math(text: str, escape: Callable[[str], str]) -> str:
    parts: list[str] = []

    def add_formula(tex: str) -> None:
        if parts and parts[-1].startswith("$"):  # $$ would open a display
            tex = f"{parts.pop()[1:-1]} {tex}"
        parts.append(f"${tex}$")

    for index, run in enumerate(_FORMULA.split(text)):
        if index % 2:
            add_formula(run)
            continue
        for piece, scripts in _pieces(run):
            if scripts is not None:
                add_formula(
                    _symbols(piece) + "".join(f"{mark}{{{_symbols(script)}}}" for mark, script in scripts)
                )
            elif piece:
                parts.append(escape(piece))
    return "".join(parts)


def escape_mathtext(text: str) -> str:
    # A backslash must not swallow a dollar that follows it.
    return re.sub(r"\\(?=\$|$)", "\\\\\u200a", text).replace("$", r"\$")


def to_mathtext(text: str) -> str:
    return _with_math(text, escape_mathtext)


def beyond_pdflatex(text: str) -> set[str]:
    """The letters that `to_latex` writes as question marks."""
    return set(_BEYOND_PDFLATEX.findall(plain(text)))


def to_latex(text: str) -> str:
    """For a document with T1 fonts and amssymb."""
    from pylatexenc.latexencode import unicode_to_latex

    def escape(piece: str) -> str:
        coded = unicode_to_latex(
            _BEYOND_PDFLATEX.sub("?", piece).replace("‖", "∥"),
            unknown_char_policy="replace",
            unknown_char_warning=False,
        )
        return str(coded).replace("|", r"\textbar{}").replace("[", "{[}").replace("]", "{]}")

    return _with_math(_FORMULA.sub(lambda match: formula(_symbols_in(match[1])), text), escape)


def _symbols_in(tex: str) -> str:
    """mathtext takes π as it stands, where pdflatex needs a command."""
    return "".join(map(_command, _BEYOND_PDFLATEX.sub("?", tex).replace("−", "-")))


def split_formulas(caption: str) -> list[str]:
    """A caption, with its $formulas$ at the odd positions. Prices such as $5 and $6 stay text."""
    parts = re.split(r"(?<!\\)\$(?=\S)([^$]*[^$\s\\])\$(?!\d)", caption)
    return [part if index % 2 else part.replace(r"\$", "$") for index, part in enumerate(parts)]
