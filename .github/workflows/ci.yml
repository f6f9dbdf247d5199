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
    timeout-minutes: 90
    env:
      # The weekly run ignores constraints.txt, to learn early what a new release breaks.
      COURSE_NEWEST: ${{ github.event_name == 'schedule' && '1' || '' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ github.event_name == 'schedule' && '3.13' || '3.11' }}
      - uses: mamba-org/setup-micromamba@v2
      - name: Make room for PyTorch's default build
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - name: Let bubblewrap make user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
