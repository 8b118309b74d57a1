"""Counts of what conversations did: `tally` makes them, `rollup` keeps them, `reports` reads them."""
