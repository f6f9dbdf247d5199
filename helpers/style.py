"""How the course's figures look."""

import matplotlib as mpl
from cycler import cycler

# Okabe and Ito's palette, which colour-blind readers can tell apart. These are "C0" to "C6".
PALETTE = ["#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#555555"]


def use_course_style() -> None:
    """Set matplotlib's defaults, so that lessons spend no lines on appearance."""
    mpl.rcParams.update(
        {
            "axes.axisbelow": True,
            "axes.grid": True,
            "axes.prop_cycle": cycler(color=PALETTE),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlelocation": "left",
            "axes.titlesize": 11,
            "contour.linewidth": 1,
            "figure.constrained_layout.use": True,
            "figure.figsize": (7.0, 3.8),
            "figure.titlesize": 12,
            "grid.color": "#EBEBEB",
            "legend.edgecolor": "none",
            "legend.fontsize": 9,
            "lines.linewidth": 2,
            "lines.markersize": 4.5,
            "scatter.edgecolors": "none",
        }
    )
