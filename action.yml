name: tigersetup-lab
description: Install, upgrade and uninstall a Windows installer, and report what it leaves, loses or breaks.

inputs:
  installer:
    description: The installer to check.
    required: true
  previous:
    description: The last release's installer, for the rows that upgrade.
    default: ""
  arguments:
    description: Further arguments of `tigersetup-lab check`, one a line and without quotes, such as --lab-strict.
    default: ""
  artifact:
    description: The name of the artifact that holds the report. Each use in a workflow needs its own.
    default: installer-report

outputs:
  results:
    description: The folder of the run's results.
    value: ${{ steps.check.outputs.results }}

runs:
  using: composite
  steps:
    - id: python
      if: runner.os == 'Windows'
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install tigersetup-lab
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
      env:
        LAB_PYTHON: ${{ steps.python.outputs.python-path }}

    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.install.outputs.cache }}
        key: ${{ steps.install.outputs.key }}

    - id: check
      name: Check the installer
      shell: bash
      run: exec "$LAB_PYTHON" "$GITHUB_ACTION_PATH/action/check.py"
      env:
        LAB_PYTHON: ${{ steps.install.outputs.python }}
        TIGERSETUP_LAB_CACHE: ${{ steps.install.outputs.cache }}
        LAB_INSTALLER: ${{ inputs.installer }}
        LAB_PREVIOUS: ${{ inputs.previous }}
        LAB_ARGUMENTS: ${{ inputs.arguments }}

    # actions/cache alone saves nothing while the check fails.
    - if: ${{ !cancelled() && steps.check.outputs.results && steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.install.outputs.cache }}
        key: ${{ steps.install.outputs.key }}

    - if: ${{ always() && steps.check.outputs.results }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.check.outputs.results }}
