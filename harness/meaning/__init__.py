"""Study 1: verifiers that decide whether a rewrite kept the facts."""
