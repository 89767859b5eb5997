"""`python -m segapp`."""

import sys
from multiprocessing import freeze_support

from segapp.cli import main

if __name__ == "__main__":
    freeze_support()  # in a bundle, worker processes start here too
    sys.exit(main())
