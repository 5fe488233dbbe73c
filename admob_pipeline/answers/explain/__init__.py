"""Why a day's revenue differs from its norm, or one period's from another's."""

from admob_pipeline.answers.explain.explainer import Explainer
from admob_pipeline.answers.explain.explanation import Cause, Explanation, Total
from admob_pipeline.answers.explain.question import explain_revenue
from admob_pipeline.answers.explain.wording import lines

__all__ = ["Cause", "Explainer", "Explanation", "Total", "explain_revenue", "lines"]
