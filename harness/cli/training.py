"""Training an adapter and calibrating a design."""

from typing import Annotated, Any

import typer

commands = typer.Typer()


def _share(meaning: str) -> Any:
    return typer.Option(min=0.00001, max=0.99999, help=meaning)


@commands.command()
def train(
    name: Annotated[str, typer.Option(help="The name of the new adapter.")] = "retrained",
    dataset: Annotated[
        list[str] | None, typer.Option(help="A set frozen with --training; repeat for more. Default: all.")
    ] = None,
    start: Annotated[str | None, typer.Option(help="An adapter to go on from.")] = None,
    base: Annotated[str | None, typer.Option(help="A DeBERTa-v3 NLI model. Default: the base size.")] = None,
    epochs: float = 1,
    learning_rate: float | None = None,
    seed: int = 0,
) -> None:
    """Train an adapter and pin it. The same command resumes an interrupted training."""
    from harness.runs.notebooks import execute_notebook
    from harness.runs.training import Training
    from harness.runs.workspace import Workspace

    workspace, datasets = Workspace.find(), dataset or []
    options = {"epochs": epochs, "seed": seed} | ({"learning_rate": learning_rate} if learning_rate else {})
    Training(name, datasets, start=start, base=base, options=options)  # Refuse before a kernel starts.
    parameters = {"name": name, "datasets": datasets, "start": start, "base": base, "options": options}
    notebook = workspace.root / "experiments" / "checkpoints" / f"{name}.ipynb"
    notebook.write_bytes(execute_notebook(workspace, "train", parameters))
    print(f'Pinned frozen/adapters/{name}.safetensors. Use it in a new design: adapter = "{name}"')


@commands.command()
def calibrate(
    design: Annotated[str, typer.Option(help="A pinned design with an adapter.")],
    dataset: Annotated[str, typer.Option(help="Frozen cases that the adapter was not trained on.")],
    name: Annotated[str, typer.Option(help="The name of the new design.")],
    accept_risk: Annotated[float, _share("The share of groups that may have a false accept.")] = 0.003,
    reject_risk: Annotated[float, _share("The share of groups that may have a false reject.")] = 0.04,
    confidence: Annotated[float, _share("How sure each of those two limits must be.")] = 0.9,
) -> None:
    """Choose risk-controlled thresholds on labelled cases, and write them as a new design."""
    from harness.runs import calibration
    from harness.runs.workspace import Workspace

    workspace = Workspace.find()
    risks = {"accept_risk": accept_risk, "reject_risk": reject_risk, "confidence": confidence}
    path = calibration.calibrate(workspace, design, dataset, name=name, **risks)
    print(f"Wrote {path.relative_to(workspace.root).as_posix()}:\n\n{path.read_text('utf-8')}")
    print(f'Next: harness pin {name} --reason "..."')
