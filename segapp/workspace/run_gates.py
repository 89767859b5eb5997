"""Let the window show the automatic levels that a run has settled for all its images."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from segapp.core.gates import Gate
from segapp.core.project import Project
from segapp.workspace.review import Review
from segapp.workspace.workspace import Workspace

SettledGates = tuple[tuple[tuple[str, Gate], Gate], ...]


def follow_runs(workspace: Workspace, review: Review) -> None:
    def read(folder: Path, project: Project) -> None:
        if any(gate.is_automatic for layer in project.layers for gate in layer.gates):
            runner.submit("", partial(_settled_in, folder, project), adopt)

    def adopt(gates: SettledGates) -> None:
        if gates != workspace.view.settled_gates:
            workspace.set_view(settled_gates=gates)

    runner = workspace.add_runner()
    review.finished.connect(read)
    workspace.started.connect(runner.cancel)
    workspace.started.connect(partial(adopt, ()))


def _settled_in(folder: Path, project: Project) -> SettledGates:
    from segapp.report.run import Run

    run, found = Run(folder), []
    for layer in project.layers:
        for gate in (gate for gate in layer.gates if gate.is_automatic):
            level = float(
                run.images[0][run.column_of(layer.name, f"{gate.name}_threshold")].lstrip("'")
            )
            fixed = replace(gate, below=level) if gate.above is None else replace(gate, above=level)
            found.append(((layer.name, gate), fixed))
    return tuple(found)
