"""The commands of the menus. Each function takes just the parts that its commands work on."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from segapp.gui.canvas.canvas import Canvas
from segapp.gui.commands import arranging, help
from segapp.gui.commands.command import Actions, Command, Items, Menu
from segapp.gui.commands.dialogs import Dialogs, recent_paths
from segapp.gui.commands.exporting import ExportCommands
from segapp.gui.commands.files import FileCommands
from segapp.gui.theme import THEMES, apply_theme, saved_theme
from segapp.gui.tools.box import ToolBox
from segapp.gui.widgets import literal
from segapp.io.samples import sample_images, sample_title
from segapp.workspace.corrections import Corrections
from segapp.workspace.doubts import Doubts
from segapp.workspace.review import Review
from segapp.workspace.tuning import Tuning
from segapp.workspace.workspace import Workspace

EXPORT = "&Export"
_KEY = QKeySequence.StandardKey
_Run = Callable[[], object]
_always = partial(Command, needs_image=False)


def file_menu(
    workspace: Workspace,
    files: FileCommands,
    exports: ExportCommands,
    review: Review,
    canvas: Canvas,
    quit: _Run,
) -> Items:
    def recent() -> list[Command]:
        return [_always(literal(str(path)), partial(files.open, path)) for path in recent_paths()]

    samples = [_always(sample_title(n), partial(files.open_sample, n)) for n in sample_images()]
    has_several = partial(_has_several_images, workspace)
    return [
        _always("&Open…", files.choose, _KEY.Open, icon="open"),
        _always("Open fol&der…", files.choose_folder, "Ctrl+Shift+O"),
        Menu("Open &recent", recent),
        Menu("Open sa&mple", samples),
        Command("Arran&ge images…", files.arranging.arrange, help=arranging.HELP),
        None,
        Command("&Save project", files.save, _KEY.Save, icon="save"),
        Command(
            "Save project &as…", partial(files.save, ask_name=True), ("Ctrl+Shift+S", _KEY.SaveAs)
        ),
        _always("&Load recipe or model…", files.choose_method),
        Command("Save re&cipe…", exports.recipe),
        None,
        Menu(EXPORT, _export_menu(workspace, exports, canvas)),
        Command(
            "Run all &images…",
            exports.run_all,
            "Ctrl+R",
            icon="run",
            help="Write masks and tables for every image.",
        ),
        None,
        Command("&Previous image", partial(review.step, -1), "A", has_several),
        Command("&Next image", partial(review.step, 1), "D", has_several),
        Command(
            "Appro&ve image",
            review.approve,
            "Ctrl+Return",
            help="Freeze this image's masks as they are, and go to the next.",
        ),
        Command(
            "Reopen image",
            review.reopen,
            when=lambda: workspace.entry.approved,
            help="Let an approved image follow the settings again, and be corrected.",
        ),
        None,
        _always("&Quit", quit, ("Ctrl+Q", _KEY.Quit)),
    ]


def _export_menu(workspace: Workspace, exports: ExportCommands, canvas: Canvas) -> Items:
    return [
        Command("&Export mask…", exports.mask, "Ctrl+E"),
        Command("Export &table…", exports.table, "Ctrl+T"),
        Command(
            "Export trac&ks…",
            exports.tracks,
            when=exports.has_tracks,
            help="For napari, or in the Cell Tracking Challenge's layout.",
        ),
        Command("Export &figure…", exports.figure),
        Command(
            "Export figure for print…",
            lambda: exports.figure_for_print(canvas.visible_region()),
            help="Choose a crop, a width, a resolution and the length of the bar.",
        ),
        Command("Export &graph…", exports.graph, when=lambda: workspace.settings.traits.is_cut),
        None,
        Command(
            "Export report…",
            exports.report,
            when=exports.has_results,
            help="Write the last run's plots, outliers, overlays and methods as one HTML file.",
        ),
    ]


def edit_menu(
    workspace: Workspace, corrections: Corrections, dialogs: Dialogs, tools: ToolBox, doubts: Doubts
) -> Items:
    return [
        Command("&Undo", workspace.undo, _KEY.Undo, lambda: workspace.history.past, icon="undo"),
        Command(
            "&Redo",
            partial(workspace.undo, forward=True),
            (_KEY.Redo, "Ctrl+Shift+Z", "Ctrl+Y"),
            lambda: workspace.history.future,
            icon="redo",
        ),
        None,
        Menu("&Tools", tools.commands),
        Command(
            "&Next doubtful object",
            doubts.go_to_next,
            "Q",
            lambda: workspace.settings.traits.has_background and workspace.settings.traits.is_cut,
            help="Go through the objects, starting with the one most likely to be wrong.",
        ),
        Command(
            "&Delete what is under the pointer", tools.delete_pointed, (_KEY.Delete, "Backspace")
        ),
        Command("Start from a &mask…", partial(dialogs.with_mask, corrections.load_mask)),
        Command("Clear &corrections", corrections.clear, when=lambda: workspace.image_layer.edits),
        None,
        Command("Clear analysis &area", corrections.clear_area, when=lambda: workspace.entry.area),
        Command(
            "Use this area for all &images",
            corrections.share_area,
            when=partial(_has_several_images, workspace),
        ),
        None,
        Command("Reset all &settings", workspace.reset_settings),
    ]


def learn_menu(
    workspace: Workspace,
    tuning: Tuning,
    dialogs: Dialogs,
    exports: ExportCommands,
    show_sheet: _Run,
    show_score: _Run,
) -> Items:
    def compare(path: Path) -> None:
        tuning.compare_with(path)
        show_score()

    def can_be_taught() -> bool:
        traits = workspace.settings.traits
        return traits.is_cut and (traits.has_background or not traits.are_instances)

    def is_cut() -> bool:
        return workspace.settings.traits.is_cut

    return [
        Command("&Contact sheet…", show_sheet, "Ctrl+K", is_cut),
        Command("&Fit to my corrections", tuning.fit, when=is_cut),
        Command("Compare with a &true mask…", partial(dialogs.with_mask, compare)),
        None,
        Command("Teach from this and &corrected images", tuning.teach, when=can_be_taught),
        Command("&Save model…", exports.model, when=lambda: workspace.layer.active_model),
    ]


def view_menu(canvas: Canvas, toggle_fill: _Run, results: Command) -> Items:
    def theme(name: str) -> Command:
        return _always(name, partial(apply_theme, name), checked=lambda: saved_theme() == name)

    return [
        Command(
            "&Hide overlay", canvas.toggle_overlay, "H", checked=lambda: canvas.is_overlay_hidden
        ),
        Command("&Fill or outline", toggle_fill, "F"),
        results,
        None,
        Command("Zoom &in", partial(canvas.zoom_by, 1.5), (_KEY.ZoomIn, "Ctrl+=")),
        Command("Zoom &out", partial(canvas.zoom_by, 1 / 1.5), _KEY.ZoomOut),
        Command("Fit to &window", canvas.fit, "Ctrl+0"),
        None,
        Menu("&Theme", lambda: [theme(name) for name in THEMES]),  # no click waits for the disk
    ]


def help_menu(parent: QWidget, actions: Actions, search: _Run) -> Items:
    show = partial(help.show_page, parent)
    return [
        _always("&Search commands…", search, (_KEY.Find, "Ctrl+Shift+P"), icon="search"),
        _always("Short &guide", lambda: show("Guide", help.GUIDE), _KEY.HelpContents),
        _always("&Keys", lambda: show("Keys", help.keys_page(actions.commands))),
        _always("&About", lambda: show("About", help.about_page())),
    ]


def _has_several_images(workspace: Workspace) -> bool:
    return len(workspace.project.entries) > 1
