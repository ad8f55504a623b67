"""Opening MLflow: a server named by MLFLOW_TRACKING_URI, or the workspace's own SQLite store."""

import logging
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from harness.errors import UnavailableError
from harness.runs.workspace import Workspace
from harness.trust.files import locked
from harness.trust.records import now

if TYPE_CHECKING:
    from mlflow import MlflowClient

log = logging.getLogger("harness")


@dataclass(frozen=True)
class Tracker:
    client: "MlflowClient"
    artifacts: Path | None  # A server chooses its own place.

    def experiment(self, study: str) -> str:
        """The id of a study's experiment, made or restored if need be."""
        found = self.client.get_experiment_by_name(study)
        if found is None:
            location = (self.artifacts / study).as_uri() if self.artifacts else None
            return str(self.client.create_experiment(study, artifact_location=location))
        if found.lifecycle_stage == "deleted":
            self.client.restore_experiment(found.experiment_id)
        return str(found.experiment_id)


def server_uri() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


def database(workspace: Workspace) -> Path:
    return workspace.root / "experiments" / "mlflow" / "mlflow.db"


def sqlite_uri(path: Path) -> str:
    from sqlalchemy import URL

    return URL.create("sqlite", database=path.as_posix()).render_as_string()


@contextmanager
def open_tracker(workspace: Workspace) -> Iterator[Tracker]:
    """One process at a time, because MLflow races when two create a store or an experiment."""
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    from mlflow import MlflowClient
    from mlflow.exceptions import MlflowException

    logging.getLogger("mlflow").setLevel(logging.WARNING)
    path = database(workspace)
    artifacts = path.parent / "artifacts"
    with locked(path):
        try:
            if uri := server_uri():
                yield Tracker(MlflowClient(uri), None)
                return
            if path.exists() and not _belongs_here(path, artifacts):
                aside = path.rename(path.with_name(f"before-{now().replace(':', '')}.db"))
                shutil.rmtree(artifacts, ignore_errors=True)
                log.warning(
                    f"The MLflow store was moved or damaged. It is kept as {aside.name}, and rebuilt."
                )
            if not path.exists():
                _create(path, artifacts)
            yield Tracker(MlflowClient(sqlite_uri(path)), artifacts)
        except MlflowException as error:
            raise UnavailableError(f"MLflow did not answer as expected ({error.error_code}).") from error


def _create(path: Path, artifacts: Path) -> None:
    """Under another name first: a store whose creation was interrupted cannot be opened again."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    partial = path.with_name(f".{os.getpid()}-{os.urandom(4).hex()}.partial")
    SqlAlchemyStore(sqlite_uri(partial), artifacts.as_uri()).engine.dispose()
    partial.rename(path)


def _belongs_here(path: Path, artifacts: Path) -> bool:
    """MLflow keeps absolute paths, so a store that was moved would go on writing to its old place."""
    try:
        with closing(sqlite3.connect(path, timeout=20)) as connection:
            query = "SELECT artifact_location FROM experiments WHERE experiment_id = 0"
            (location,) = connection.execute(query).fetchone()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise
        return False
    return bool(location == f"{artifacts.as_uri()}/0")
