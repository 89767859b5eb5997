"""Links as chains of nodes."""

from dataclasses import dataclass

import numpy as np

from segapp.core.arrays import Ints, Mask
from segapp.core.lazy import lazy
from segapp.engine.tracking.detections import Nodes


@dataclass(frozen=True, eq=False)
class Paths:
    nodes: Nodes
    before: Ints
    """The node that each continues or is a daughter of; -1 for none."""

    @lazy
    def heirs(self) -> Ints:
        """How many nodes follow each: 2 for a mother."""
        return np.bincount(self.before + 1, minlength=len(self.before) + 1)[1:]

    @lazy
    def continues(self) -> Mask:
        continues: Mask = (self.before >= 0) & (self.heirs[self.before] == 1)
        return continues

    @lazy
    def after(self) -> Ints:
        """The next node of the same track, or -1."""
        after = np.full(len(self.before), -1)
        after[self.before[self.continues]] = np.flatnonzero(self.continues)
        return after

    @lazy
    def firsts(self) -> Ints:
        """Of each track."""
        return np.flatnonzero(~self.continues)

    @lazy
    def tracks(self) -> Ints:
        """Each node's, counted from 0 in the order in which they appear."""
        tracks = np.zeros(len(self.before), int)
        tracks[self.firsts] = np.arange(len(self.firsts))
        for frame in map(self.nodes.frame, range(self.nodes.frame_count)):
            np.copyto(tracks[frame], tracks[self.before[frame]], where=self.continues[frame])
        return tracks

    @lazy
    def lasts(self) -> Ints:
        ends = np.flatnonzero(self.after < 0)
        return ends[np.argsort(self.tracks[ends])]

    @lazy
    def lengths(self) -> Ints:
        """How many nodes each track has."""
        return np.bincount(self.tracks)

    def back(self, nodes: Ints) -> Ints:
        """One node earlier in the same track, where there is one."""
        return np.where(self.continues[nodes], self.before[nodes], nodes)

    def forth(self, nodes: Ints) -> Ints:
        return np.where(self.after[nodes] >= 0, self.after[nodes], nodes)
