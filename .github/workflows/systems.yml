name: Systems
on:
  workflow_dispatch:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]
permissions:
  contents: read
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true
defaults:
  run:
    shell: bash
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - if: runner.os == 'Linux'
        run: .ci/qt_libraries
      - run: pip install -e ".[dev]"
      - run: pytest

  bundle:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest] # a Linux bundle runs on no older system
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      BUNDLE: ${{ matrix.os == 'macos-latest' && 'segapp.app' || 'segapp' }}
      PROGRAM: ${{ matrix.os == 'macos-latest' && 'Contents/MacOS/segapp' || matrix.os == 'windows-latest' && 'segapp.exe' || 'segapp' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      - if: runner.os == 'Linux'
        run: .ci/qt_libraries
      - run: pip install ".[bundle]" && pyinstaller -y packaging/segapp.spec
      - run: python packaging/try_install.py "dist/$BUNDLE/$PROGRAM"
      # An archive keeps the permissions and links that an uploaded folder would lose.
      - run: tar -czf "segapp-$RUNNER_OS.tar.gz" -C dist "$BUNDLE"
      - uses: actions/upload-artifact@v4
        with:
          name: segapp-${{ runner.os }}
          path: segapp-*.tar.gz
