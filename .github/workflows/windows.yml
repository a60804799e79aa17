name: Real Windows

on: [push, pull_request]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    outputs:
      cases: ${{ steps.build.outputs.cases }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with: { python-version: "3.12" }
      - run: sudo apt-get update && sudo apt-get install -y nsis wixl msitools
      - run: pip install .
      - id: build
        run: PYTHONPATH=tests python tests/on_windows/build.py cases | grep '^cases=' >>"$GITHUB_OUTPUT"
        shell: bash
      - uses: actions/upload-artifact@v4
        with: { name: cases, path: cases }

  # A runner cannot be restored, so each installer gets its own.
  check:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-2022, windows-2025]
        case: ${{ fromJSON(needs.build.outputs.cases) }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-python@v6
        with: { python-version: "3.12" }
      - run: pip install .
      - uses: actions/download-artifact@v5
        with: { name: cases, path: cases }
      - run: tigersetup-lab doctor --lab windows
      - run: python tests/on_windows/compare.py "cases/$env:CASE" --lab=windows
        if: ${{ !cancelled() }}
        env:
          CASE: ${{ matrix.case }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: results-${{ matrix.runner }}-${{ matrix.case }}
          path: cases/${{ matrix.case }}/results
