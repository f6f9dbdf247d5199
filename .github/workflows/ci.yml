name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    env:
      COURSE_TORCH_INDEX: https://download.pytorch.org/whl/cpu
      # The weekly run ignores constraints.txt, to learn early what a new release breaks.
      COURSE_NEWEST: ${{ github.event_name == 'schedule' && '1' || '' }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ github.event_name == 'schedule' && '3.13' || '3.11' }}
      - uses: mamba-org/setup-micromamba@v3
      - name: Make room for the slow suite's environments
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - name: Let bubblewrap make user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run

  laptop:
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: python start.py test -n0 -m slow tests/test_laptop.py
