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
      # PyPI's torch brings gigabytes of CUDA libraries. pip prefers this index's +cpu build of the same version.
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
    steps:
      - uses: actions/checkout@v4
      - name: Let the tests' git read the checkout
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Keep the pretrained judges
        uses: actions/cache@v4
        with:
          path: /tmp/huggingface
          key: huggingface-${{ hashFiles('params.yaml') }}
          restore-keys: huggingface-
      - name: Install chromium
        run: command -v chromium || (apt-get update && apt-get install --yes --no-install-recommends chromium)
      - run: make test
