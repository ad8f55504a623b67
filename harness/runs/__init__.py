"""The workspace, design files, the runner, executors and MLflow tracking."""
