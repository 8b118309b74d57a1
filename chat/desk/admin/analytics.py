"""A bot's charts, and where its live flow loses people."""

import math
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from bots.models import Bot
from chat.desk.admin.base import Pages, choose_bot, number_in
from chat.desk.analytics import reports, rollup
from chat.desk.models import BotAnalytics, DayCounts

PERIODS = (7, 30, 90)
MOST_NODES = 8


@admin.register(BotAnalytics)
class AnalyticsAdmin(Pages):
    def overview(self, request: HttpRequest) -> HttpResponse:
        choice = choose_bot(request, or_any=True)
        if choice["bot"] is None:
            return self.show(request, "no_bots")
        period = next((days for days in PERIODS if days == number_in(request, "days")), 30)
        uncounted = rollup.catch_up()
        days = reports.days(choice["bot"], period)
        totals = {measure: sum(getattr(day, measure) for day in days) for measure in DayCounts.MEASURES}
        totals["tokens"] = totals["input_tokens"] + totals["output_tokens"]
        return self.show(
            request,
            "analytics",
            periods=PERIODS,
            period=period,
            uncounted=uncounted,
            totals=totals,
            charts=_charts(days),
            trouble=_trouble(choice["bot"]),
            has_canvas=settings.VISUAL_EDITOR and not choice["bot"].archived_at,
            **choice,
        )


def _charts(days: list[DayCounts]) -> list[dict[str, Any]]:
    conversations = [(day.completed, day.conversations - day.completed) for day in days]
    shares = [(round(100 * day.completed / max(day.conversations, 1)),) for day in days]
    tokens = [(day.input_tokens, day.output_tokens) for day in days]
    return [
        _chart("Conversations", ("Completed", "Unfinished"), days, conversations),
        _chart("Completion", ("Completed",), days, shares, unit="%"),
        _chart("Tokens", ("Sent", "Received"), days, tokens),
    ]


def _chart(
    title: str, series: Sequence[str], days: list[DayCounts], values: Sequence[Sequence[int]], unit: str = ""
) -> dict[str, Any]:
    """Stacked bars, in percentages of the plot, so that it fits any width."""
    top, slot = 100 if unit else _round_up(max(map(sum, values))), 100 / len(days)
    bars = [
        {
            "day": day.day,
            "x": f"{slot * index:.3f}",
            "amounts": list(zip(series, stack, strict=True)),
            "parts": [
                (f"{100 - 100 * sum(stack[: n + 1]) / top:.2f}", f"{100 * value / top:.2f}")
                for n, value in enumerate(stack)
            ],
        }
        for index, (day, stack) in enumerate(zip(days, values, strict=True))
    ]
    return {
        "title": title,
        "series": series,
        "unit": unit,
        "ticks": [top, top // 2, 0],
        "bars": bars,
        "dates": [days[0].day, days[len(days) // 2].day, days[-1].day],
        "slot": f"{slot:.3f}",
    }


def _round_up(value: int) -> int:
    """To a round number whose half is whole."""
    step = 2 * 10 ** int(math.log10(max(value / 2, 1)))
    return step * max(math.ceil(value / step), 1)


def _trouble(bot: Bot) -> list[dict[str, Any]]:
    if (version := bot.running_version) is None:
        return []
    labels = {node["id"]: (node.get("data") or {}) for node in version.nodes}
    nodes = [
        counts | {"label": labels[node].get("label") or labels[node].get("question") or node}
        for node, counts in reports.traffic(version)["nodes"].items()
        if counts["dropOffs"] or counts["repeats"] or counts["errors"]
    ]
    return sorted(nodes, key=lambda node: (-node["dropOffs"] - node["errors"], -node["repeats"]))[:MOST_NODES]
