# Publishes the site on GitHub Pages. In the repository's settings, set Pages to "GitHub Actions".
name: site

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
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      # Chapter 5 shows what this compiler does. The build alone would go on without it.
      - run: ./course setup --cann 8.5
      - run: ./course build
      # What fits a slide or a phone depends on the fonts.
      - run: sudo apt-get update -q && sudo apt-get install -y -q fonts-noto-cjk
      - run: ./course test tests/site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/html

  deploy:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
