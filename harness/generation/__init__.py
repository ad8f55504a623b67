"""Study 3: render a contract many times, cross-check, and audit the checkers."""
