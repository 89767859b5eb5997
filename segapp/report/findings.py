"""All that the window and the report ask of a run."""

from functools import lru_cache, partial
from pathlib import Path

from segapp.report.charts.drawing import Chart, Look
from segapp.report.charts.plate import plot_plates
from segapp.report.charts.replicates import plot_replicates
from segapp.report.grouping import groupings_of
from segapp.report.measures import Measure, likeliest, measures_of, read_values
from segapp.report.run import Run
from segapp.report.statistics import Group, compare
from segapp.report.wells import plates_of


class Findings:
    def __init__(self, folder: Path) -> None:
        self.run = run = Run(folder)
        self.measures, self.plates = measures_of(run), plates_of(run)
        self.likeliest = likeliest(run, self.measures)
        self.groupings = groupings_of(run, self.plates)
        self.values = lru_cache(8)(partial(read_values, run))

    def groups(self, measure: Measure, by: str) -> list[Group]:
        return compare(self.values(measure), self.groupings[by])

    def plot(self, measure: Measure, by: str, look: Look) -> Chart:
        return plot_replicates(self.run, self.values(measure), by, self.groups(measure, by), look)

    def plate_map(self, measure: Measure, look: Look) -> Chart | None:
        if self.plates is None:
            return None
        return plot_plates(self.run, self.values(measure), self.plates, look)
