"""The tool that the order calls."""

from bots.tools import tool


@tool(name="placeOrder")
async def place_order(dish: str, street: str) -> dict:
    """Places an order."""
    return {"dish": dish, "street": street}
