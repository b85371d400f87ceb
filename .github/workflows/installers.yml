# Builds and self-tests the installer on each system. This workflow has never been run.
name: Installers

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux build runs on systems at least as new as the one that made it.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: |
          bash packaging/install.sh installer,dev binutils xvfb xauth
          xvfb-run -a .venv/bin/python packaging/build.py
          xvfb-run -a .venv/bin/pytest tests/test_installer.py
      # The Windows runner has no OpenGL 3.2 of its own.
      - if: runner.os == 'Windows'
        uses: pyvista/setup-headless-display-action@v4
      - if: runner.os == 'Windows'
        run: choco install innosetup --no-progress
      - if: runner.os != 'Linux'
        run: python -m pip install -e ".[installer]"
      - if: runner.os != 'Linux'
        run: python packaging/build.py
      - uses: actions/upload-artifact@v4
        with:
          name: sofcview-${{ runner.os }}
          path: dist/sofcview-*
