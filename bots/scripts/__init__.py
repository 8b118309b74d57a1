"""UO Script: JavaScript in worker processes. Workers import this package, so it imports nothing."""
