"""What deploy/compose.yaml asks of Docker."""

from pathlib import Path

import yaml

COMPOSE_FILE = Path(__file__).parents[2] / "deploy" / "compose.yaml"


def test_a_syncs_health_is_checked_every_five_minutes_from_the_start():
    """Without `start_interval`, Docker checks every 5 seconds for all of `start_period`."""
    services = yaml.safe_load(COMPOSE_FILE.read_text())["services"]
    checks = [services[name]["healthcheck"] for name in ("sync", "sandbox-sync")]
    assert [(check["interval"], check["start_interval"]) for check in checks] == [("5m", "5m")] * 2
