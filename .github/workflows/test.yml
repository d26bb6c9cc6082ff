name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm  # Debian, since Ubuntu's chromium is a snap.
    timeout-minutes: 60
    env:
      HF_HOME: /tmp/huggingface
      RESTYLE_MIRROR: /tmp/corpora  # Without it, the tests on real corpora are skipped.
      # PyPI's torch brings gigabytes of CUDA libraries. pip prefers this index's +cpu build of the same version.
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
    steps:
      - uses: actions/checkout@v6
      - name: Let the tests' git read the checkout
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Keep the pretrained judges
        uses: actions/cache@v5
        with:
          path: /tmp/huggingface
          key: huggingface-${{ hashFiles('params.yaml', 'src/restyle/metrics/quality/models.py') }}
          restore-keys: huggingface-
      - name: Keep the public corpora
        id: corpora
        uses: actions/cache@v5
        with:
          path: /tmp/corpora
          key: corpora-${{ hashFiles('src/restyle/corpora/sources.tsv') }}
      - name: Install chromium
        run: command -v chromium || (apt-get update && apt-get install --yes --no-install-recommends chromium)
      - run: make install
      - name: Fetch the public corpora
        if: steps.corpora.outputs.cache-hit != 'true'
        run: RESTYLE_MIRROR="" .venv/bin/python -m restyle.data.corpora.download /tmp/corpora
      - name: Write the published tables again from the stored scores
        run: .venv/bin/restyle render && git status --short && test -z "$(git status --porcelain)"
      - run: make test
