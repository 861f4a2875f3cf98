"""Drawing plots to a file. No window system is touched."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from bai_verify.errors import InputError
from bai_verify.report.document import Plot


def draw(plots: Sequence[Plot]) -> Figure:
    figure = Figure(figsize=(6, 3.8 * len(plots)), layout="constrained")
    for row, plot in enumerate(plots, start=1):
        axes = figure.add_subplot(len(plots), 1, row)
        axes.set_title(plot.title, parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
        plot.draw(axes)
    return figure


def check_format(path: Path) -> None:
    if path.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise InputError(f"{path}: a plot's name should end in .png, .svg or .pdf")
