"""Interactive spectral segmentation of microscopy images.

Names are imported on first use, so that the command and the window start at once. `__init__.pyi`
lists them.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
