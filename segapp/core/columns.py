"""A table whose costly columns are worked out when they are first read."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from segapp.core.arrays import Array

Column = Array | Callable[[], Array]


class Columns(Mapping[str, Array]):
    """Names can be listed and tested for without working anything out."""

    def __init__(self, columns: Mapping[str, Column]) -> None:
        self._columns = columns.unread() if isinstance(columns, Columns) else dict(columns)

    def __getitem__(self, name: str) -> Array:
        column = self._columns[name]
        if callable(column):
            self._columns[name] = column = column()
        return column

    def __contains__(self, name: object) -> bool:
        return name in self._columns

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(self._columns)

    def __or__(self, other: Mapping[str, Column]) -> "Columns":
        return Columns(self.unread() | Columns(other)._columns)

    def unread(self) -> dict[str, Column]:
        """For another table, with which the work is then shared."""
        return {
            name: partial(self.__getitem__, name) if callable(column) else column
            for name, column in self._columns.items()
        }

    def mapped(self, change: Callable[[Array], Array]) -> "Columns":
        """Each column through a function, such as one that picks rows."""

        def changed(name: str) -> Array:
            return change(self[name])

        return Columns({name: partial(changed, name) for name in self})
