"""Study 4: guards for a coding agent's shell commands."""
