"""One module per family of formats, each with `read(path, scene) -> Scene`."""
