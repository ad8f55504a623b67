"""Training an adapter and calibrating a design."""

from typing import Annotated

import typer

commands = typer.Typer()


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
