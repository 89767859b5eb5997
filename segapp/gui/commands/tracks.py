"""The commands for a film's tracks, and the choice of one by a click on the image."""

from segapp.gui.canvas.canvas import Canvas
from segapp.gui.commands.command import Command, Items
from segapp.workspace.workspace import Workspace


def track_commands(workspace: Workspace) -> Items:
    tracking = workspace.tracking

    def switch(text: str, name: str) -> Command:
        return Command(
            text,
            lambda: workspace.set_tracks(**{name: not getattr(workspace.tracks, name)}),
            when=lambda: tracking.applies,
            checked=lambda: getattr(workspace.tracks, name),
        )

    return [
        Command("&Next doubtful link", tracking.go_to_doubtful, "Shift+Q", lambda: tracking.paths),
        Command(
            "&Clear edits of links",
            tracking.clear,
            when=lambda: workspace.entry.work_on(tracking.layer_name).links,
        ),
        None,
        switch("Show &trails", "shows_trails"),
        switch("Show &ids", "shows_ids"),
    ]


def tie_tracks_to(canvas: Canvas, workspace: Workspace) -> None:
    def choose(pixel: tuple[int, int] | None) -> None:
        outcome = workspace.outcome
        if outcome and outcome.request.layer_name in outcome.ids:
            workspace.tracking.choose(outcome.label_at(workspace.z, pixel) if pixel else 0)

    canvas.clicked.connect(choose)
    workspace.tracking.pointed_out.connect(lambda at: canvas.sought.emit(tuple(map(int, at))))
