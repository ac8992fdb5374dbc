"""The `ricci` command. The numerics are imported only once the arguments are understood."""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from ricci_gui import __version__
from ricci_gui.engine.support.errors import Refusal, SolverError
from ricci_gui.process import quieten_libraries


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"ricci: {message} (see {self.prog} --help)\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="ricci", description="Multi-step coarse Ricci curvature. `ricci-gui` opens the window."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("models", help="list the models, their parameters, the settings and the quantities")

    def command(name: str, help: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=help, description=help)
        sub.add_argument(
            "source",
            metavar="SOURCE",
            help="a model's name, a chain's file, a document, or an exported figure",
        )
        sub.add_argument(
            "assignments", metavar="NAME=VALUE", nargs="*", help="parameters, import choices and settings"
        )
        return sub

    report = command("report", "curvature, and every bound beside its truth")
    report.add_argument("--k", metavar="1,10,100", help="the k at which to give the curvature")
    report.add_argument("--t", metavar="1,2.5", help="the deviations at which to give tails")
    report.add_argument("--json", action="store_true", help="print JSON")

    figure = command("figure", "export a tab, with no display")
    figure.add_argument(
        "-o", "--output", required=True, help=".pdf, .svg, .png, .csv, .py, .tex, .gif or .graphml"
    )
    figure.add_argument("--view", help="a tab, such as curvature or figure; or report, slides or graph")
    figure.add_argument(
        "--preset", choices=("column", "full", "slide"), help="by default full, or that of an exported figure"
    )
    figure.add_argument("--size", metavar="WxH", help="in inches")
    figure.add_argument("--font-size", metavar="POINTS")
    figure.add_argument("--title", default="")
    figure.add_argument("--legend", help="below, right, best, upper left, …, or none")
    either = argparse.BooleanOptionalAction
    figure.add_argument("--numbers", action=either, help="the headline numbers; by default only on a slide")
    figure.add_argument("--cite", action=either, help="name results as Paulin's; by default only on paper")
    figure.add_argument("--grey", action="store_true", help="without colour")
    figure.add_argument(
        "--with-data", action="store_true", help="let the figure carry an imported chain's data"
    )
    figure.add_argument("--through", default="k", metavar="NAME[=VALUES]", help="what a GIF runs through")

    sweep = command("sweep", "a quantity against one or two parameters, as CSV")
    sweep.add_argument(
        "--vary", action="append", metavar="NAME=VALUES", help="a list 100,1000, or low:high:count"
    )
    sweep.add_argument("--show", action="append", metavar="QUANTITY", help="one or more, with commas")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            # Windows would give a file or a pipe its old code page, which has no κ.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    parser = _parser()
    options, later = parser.parse_known_args(arguments)
    if unknown := [word for word in later if word.startswith("-") or options.command == "models"]:
        parser.error(f"unrecognised argument {unknown[0]}")
    quieten_libraries()
    from ricci_gui import commands

    try:
        sys.stdout.write(commands.run(options, later))
        sys.stdout.flush()
    except (Refusal, SolverError) as error:
        print("ricci:", " ".join(str(error).split()), file=sys.stderr)
        return 2 if isinstance(error, Refusal) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        sys.stdout = None
    return 0


if __name__ == "__main__":
    sys.exit(main())
