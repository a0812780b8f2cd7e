name: xpmatrix gate
description: Check an Array API backend, gate it against a baseline, and add the matrix to the job summary.
inputs:
  backend:
    description: Backend names or modules, as a comma list. The job must have installed them.
    required: true
  baseline:
    description: The committed baseline. With none here or in the project's settings, the job only reports.
    default: ""
  profile:
    description: quick, default, thorough or exhaustive. It must be the baseline's.
    default: default
  arguments:
    description: More arguments of `xpmatrix run`, split at spaces and line breaks.
    default: ""
  python:
    description: The interpreter that has the backend.
    default: python
  out:
    description: Directory for results.json and matrix.md.
    default: xpmatrix-results
runs:
  using: composite
  steps:
    - shell: bash
      env:
        BACKEND: ${{ inputs.backend }}
        BASELINE: ${{ inputs.baseline }}
        PROFILE: ${{ inputs.profile }}
        ARGUMENTS: ${{ inputs.arguments }}
        PYTHON: ${{ inputs.python }}
        OUT: ${{ inputs.out }}
      run: '"$GITHUB_ACTION_PATH/run.sh"'
