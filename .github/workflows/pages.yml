name: Pages

# Before the first run, choose "GitHub Actions" as the source under Settings, Pages.
on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install PyTorch's CPU build
        run: >-
          python -m pip install --constraint constraints.txt --no-deps torch
          --index-url https://download.pytorch.org/whl/cpu
      - run: python -m pip install --constraint constraints.txt ".[teach]"
      - run: regression-course site _site
      - run: regression-course slides _site/slides
      - uses: actions/upload-pages-artifact@v5

  deploy:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
