name: nightly
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  newest:
    name: ${{ matrix.backend }}, newest releases, fresh seed
    runs-on: ubuntu-latest
    timeout-minutes: 240
    strategy:
      fail-fast: false
      matrix:
        include:
          - { backend: numpy, packages: numpy }
          - { backend: ndonnx, packages: ndonnx onnxruntime }
          - { backend: onert, packages: onert>=0.2.0.dev0 circle-schema }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - env:
          PACKAGES: ${{ matrix.packages }}
        run: xargs python -m pip install --upgrade saiunit ml-dtypes <<<"$PACKAGES"
      # The default profile's baseline, with the random cases of the thorough one.
      - uses: ./.github/actions/gate
        with:
          backend: ${{ matrix.backend }}
          baseline: reports/baselines/${{ matrix.backend }}
          arguments: --cases 240 --seed ${{ github.run_number }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results-${{ matrix.backend }}
          path: xpmatrix-results
