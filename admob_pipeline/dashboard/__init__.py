"""The marts as one HTML file that needs no server and no network."""

from admob_pipeline.dashboard.page import write_dashboard

__all__ = ["write_dashboard"]
