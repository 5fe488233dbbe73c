"""Why a day's revenue differs from its norm, or one period's from another's.

`question` reads the options, and `explainer` answers them: `comparison` chooses the days, `detail` reads their rows,
`search` finds the slices that moved beyond the `noise`, and `causes` measures and names those.
"""

from admob_pipeline.answers.explain.explainer import Explainer
from admob_pipeline.answers.explain.explanation import Cause, Explanation, Total, causes_in, lines
from admob_pipeline.answers.explain.figure import Figure, describe_change, volume_and_price
from admob_pipeline.answers.explain.question import explain_revenue

__all__ = [
    "Cause",
    "Explainer",
    "Explanation",
    "Figure",
    "Total",
    "causes_in",
    "describe_change",
    "explain_revenue",
    "lines",
    "volume_and_price",
]
