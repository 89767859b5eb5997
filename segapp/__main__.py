"""`python -m segapp`."""

from multiprocessing import freeze_support

from segapp.cli import start

if __name__ == "__main__":
    freeze_support()  # in a bundle, worker processes start here too
    start()
