"""Training the adapter that judges a pair, and choosing its thresholds."""
