"""Each case is an async generator of rows."""
