# Publishes the static site on GitHub Pages. In the repository's settings, set the source of Pages to GitHub Actions.
# `descant site` is tested; this workflow and its pyodide-build step have not yet run on the real thing.
name: Site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.14" # Pyodide's, which pyodide-build insists on
      - name: Build the wheel for the pinned Pyodide
        run: |
          pip install pyodide-build
          pyodide xbuildenv install "$(jq -r .devDependencies.pyodide browser/package.json)"
          pyodide build --outdir dist
      - name: Build the site from that wheel
        run: |
          pip install "$(echo dist/descant-*.whl)[onnx]"
          descant site _site
      - uses: actions/upload-pages-artifact@v3

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
