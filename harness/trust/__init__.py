"""Digests, pins, rulings, the ledger, specs and seals. No models."""
