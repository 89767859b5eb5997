name: Bundle
on:
  workflow_dispatch:
  push:
    tags: ["v*"]
jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install ".[bundle]" && pyinstaller -y packaging/segapp.spec
      - run: dist/segapp/segapp segment sample_images/nuclei.tif -o out --settings nuclei
      # An archive keeps the permissions and links that an uploaded folder would lose.
      - run: tar -czf segapp-${{ runner.os }}.tar.gz -C dist ${{ runner.os == 'macOS' && 'segapp.app' || 'segapp' }}
      - uses: actions/upload-artifact@v4
        with:
          name: segapp-${{ runner.os }}
          path: segapp-*.tar.gz
