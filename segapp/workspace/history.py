"""Undo and redo, over whole projects."""

from typing import NamedTuple

from segapp.core.project import Project


class State(NamedTuple):
    """A project, and which of its images and layers the change was made on."""

    project: Project
    image: int
    layer_name: str


class History:
    def __init__(self) -> None:
        self.past: list[State] = []
        self.future: list[State] = []
        self._gesture: object = None

    def record(self, before: State, gesture: object = None) -> None:
        """Changes in a row that belong to one `gesture`, such as a drag, make one step."""
        if gesture is None or gesture is not self._gesture:
            self.past.append(before)
        self.future.clear()
        self._gesture = gesture

    def step(self, present: State, forward: bool) -> State | None:
        source, target = (self.future, self.past) if forward else (self.past, self.future)
        if not source:
            return None
        self._gesture, state = None, source.pop()
        target.append(present._replace(image=state.image))
        return state
