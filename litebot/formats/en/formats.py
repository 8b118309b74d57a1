"""The admin shows times in UTC, so it says so."""

DATETIME_FORMAT = "d M Y H:i T"
