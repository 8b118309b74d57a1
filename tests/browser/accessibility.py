"""axe-core, run on a page."""

from pathlib import Path

import pytest

AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"


def violations(page, impacts=("minor", "moderate", "serious", "critical")):
    if not AXE.exists():
        pytest.skip("axe-core is not installed: run `npm ci` in frontend/")
    page.evaluate(AXE.read_text())
    found = page.evaluate("axe.run({preload: false}).then(results => results.violations)")
    return [
        (each["id"], [node["html"] for node in each["nodes"]]) for each in found if each["impact"] in impacts
    ]
