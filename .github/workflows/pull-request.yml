name: pull request
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: |
            3.10
            3.11
      - run: .ci/run
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: results
          path: xpmatrix-results
  gate:
    name: ${{ matrix.backend }}, every dtype
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        backend: [numpy, ndonnx, onert]
    env:
      BACKEND: ${{ matrix.backend }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: ./toxw -e "$BACKEND" -- --profile quick
      - run: ./toxw -e bench -- scripts "xpmatrix-results/$BACKEND"
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: results-${{ matrix.backend }}
          path: xpmatrix-results
