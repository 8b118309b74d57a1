"""What a flow or a model can call by name: Python functions from plug-ins, and HTTP tools."""

from bots.tools.functions import tool

__all__ = ["tool"]
