"""One HTML file that tells what a run found, and how."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from numbers import Integral
from pathlib import Path

from segapp.batch.jobs import IMAGES_TABLE
from segapp.core.errors import FileError, SettingsError, suggestion
from segapp.io.atomic import writing
from segapp.report import outliers
from segapp.report.charts.drawing import Chart, Look
from segapp.report.charts.sizes import plot_sizes
from segapp.report.findings import Findings
from segapp.report.gallery import MOST_OVERLAYS, choose_images, legend_of, pictures_of
from segapp.report.measures import Measure, sizes_of_particles
from segapp.report.methods import Methods
from segapp.report.overlays import Sources
from segapp.report.run import Run
from segapp.report.statistics import Group, percentiles
from segapp.report.template import TEMPLATE
from segapp.report.used import pixel_size, values_used
from segapp.report.wording import count_of, listed, number

_MOST_OUTLIERS = 100


@dataclass(frozen=True)
class _Section:
    title: str
    charts: list[Chart]
    rows: list[list[str]]
    """Of a table, the first being its heading."""


def write_report(
    folder: str | os.PathLike[str],
    path: str | os.PathLike[str],
    *,
    columns: Iterable[str] = (),
    by: str | None = None,
    overlays: int = MOST_OVERLAYS,
) -> None:
    """Write a run's plots, outliers, overlays, values and methods as one HTML file.

    Parameters
    ----------
    folder : path
        The results of `segapp segment` or of Run all.
    path : path
        Ends in .html. The file needs no other, and holds no scripts.
    columns : iterable of str
        What to plot: a column of images.csv, or "layer:column". By default up to five main
        results, such as a gate's fraction and the count.
    by : str, optional
        A condition, "well" or "image"; by default the conditions that have replicates.
    overlays : int
        The most images to show.

    Returns
    -------
    None

    Examples
    --------
    >>> images = segapp.analyze_folder("sample_images/nuclei.tif", "nuclei", "run")
    >>> segapp.write_report("run", "report.html", columns=["count", "objects:eccentricity"])
    """
    findings = Findings(Path(folder))
    measures = [
        _named(findings, name) for name in ([columns] if isinstance(columns, str) else columns)
    ]
    save_report(Path(path), findings, measures, by, {}, overlays)


def save_report(
    path: Path,
    findings: Findings,
    measures: Sequence[Measure],
    by: str | None,
    sources: Sources,
    overlays: int = MOST_OVERLAYS,
) -> None:
    run, by = findings.run, by or next(iter(findings.groupings))
    if path.suffix.lower() not in (".html", ".htm"):
        raise FileError(f"Cannot write {path}: a report's name must end in .html.")
    if by not in findings.groupings:
        raise SettingsError(f"There is no condition '{by}'. {suggestion(by, findings.groupings)}")
    if not isinstance(overlays, Integral) or overlays < 0:
        raise SettingsError(f"The number of overlays is a whole number from 0, not {overlays!r}.")
    with writing(path, run.inputs()) as draft:
        page = _page(findings, measures or findings.likeliest, by, sources, overlays)
        draft.write_text(page, "utf-8", "replace")


def _named(findings: Findings, name: str) -> Measure:
    known = {measure.name: measure for measure in findings.measures}
    if name in known:
        return known[name]
    fitting = [measure for measure in findings.measures if measure.column == name]
    if not fitting:
        raise SettingsError(f"There is no column '{name}'. {suggestion(name, known)}")
    return fitting[0]


def _page(
    findings: Findings, measures: Sequence[Measure], by: str, sources: Sources, overlays: int
) -> str:
    from jinja2 import Environment, StrictUndefined

    run, grouping = findings.run, findings.groupings[by]
    odd = outliers.find_outliers(findings, measures[0], grouping)
    chosen = choose_images(grouping, list(odd), min(overlays, len(run.images)))
    reasons = [[run.images[image].title, " ".join(why)] for image, why in odd.items()]
    if len(reasons) > _MOST_OUTLIERS:
        reasons[_MOST_OUTLIERS:] = [[f"and {len(reasons) - _MOST_OUTLIERS:,} more", ""]]
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    page = environment.from_string(TEMPLATE).render(
        title=run.folder.resolve().name or "Results",
        facts=list(_facts(run)),
        sections=list(_sections(findings, measures, by)),
        outliers=[["Image", "Reason"], *reasons],
        outlier_rule=outliers.RULE,
        pictures=pictures_of(run, chosen, sources),
        shown=f"{len(chosen):,} of {count_of(len(run.images), 'image')}",
        legend=legend_of(run),
        between=[
            f"“{name}” lies between the outlines of “{keys['of']}” and “{keys['minus']}”."
            for name, keys in run.recipe.items()
            if run.mode_of(name) == "minus"
        ],
        used={
            name: [["Setting", "Set to", "Used"], *values_used(run, name)] for name in run.recipe
        },
        recipe=run.recipe_text,
        methods=Methods(run, has_replicates=max(map(len, grouping.values())) > 1),
    )
    return page.lstrip()


def _facts(run: Run) -> Iterator[str]:
    yield count_of(len(run.images), "image")
    yield f"{'layers' if run.layers[1:] else 'layer'} {listed(run.layers)}"
    if run.conditions:
        yield f"{'conditions' if run.conditions[1:] else 'condition'} {listed(run.conditions)}"
    size = pixel_size(run)
    yield f"{size} µm per pixel" if size else "not calibrated"
    yield f"run on {date.fromtimestamp((run.folder / IMAGES_TABLE).stat().st_mtime)}"


def _sections(findings: Findings, measures: Sequence[Measure], by: str) -> Iterator[_Section]:
    for measure in measures:
        plot = findings.plot(measure, by, Look())
        plate = findings.plate_map(measure, Look(height=_plate_height(findings)))
        rows = _means(by, findings.groups(measure, by))
        yield _Section(plot.title, [plot, plate] if plate else [plot], rows)
    for measure in sizes_of_particles(findings.run, findings.measures):
        if len((values := findings.values(measure)).objects):
            rows = [[by, "Particles", "D10", "D50", "D90"]] + [
                [group.name, f"{len(group.objects):,}", *map(number, percentiles(group.objects))]
                for group in findings.groups(measure, by)
            ]
            yield _Section(
                f"Sizes of {measure.layer}", [plot_sizes(values, Look(height=320))], rows
            )


def _plate_height(findings: Findings) -> int:
    if not (plates := findings.plates):
        return 0
    count = len(set(plates.names))
    return min(30 + 48 * plates.shape[0], 460) if count == 1 else 270 * -(-count // 2)


def _means(by: str, groups: Sequence[Group]) -> list[list[str]]:
    """Columns that would be empty are left out."""
    columns = {by: [group.name for group in groups]}
    has_replicates = any(len(group.images) > 1 for group in groups)
    if has_replicates:
        columns["Images (n)"] = [f"{len(group.images):,}" for group in groups]
    if any(len(group.objects) for group in groups):
        columns["Objects"] = [f"{len(group.objects):,}" for group in groups]
    columns["Mean"] = [number(group.mean) for group in groups]
    if has_replicates:
        columns["SD"] = [number(group.sd) for group in groups]
        columns["95% interval"] = [
            f"{number(g.mean - g.margin)} to {number(g.mean + g.margin)}"
            if g.images[1:].size
            else "–"
            for g in groups
        ]
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]
