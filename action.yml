name: wavescope
description: Annotates a pull request with the GPU code it adds that breaks on AMD GPUs.
branding:
  icon: activity
  color: red

inputs:
  path:
    description: The folder or file to audit.
    default: "."
  targets:
    description: GPUs, separated by commas or spaces. By default those of the configuration, or wavescope's own.
    default: ""
  rocm:
    description: The ROCm release to port to. Quote it, or YAML reads 7.10 as 7.1.
    default: ""
  fail-on:
    description: >-
      Fail on a finding of this impact or worse: wrong-result, runtime-error, build-error, performance or never.
      By default what the configuration says, or never.
    default: ""
  fail-on-unknown:
    description: >-
      Also fail on a kernel that is unknown, or after a comparison newly so (true or false).
      By default what the configuration says, or false.
    default: ""
  min-confidence:
    description: Report and gate on findings this sure or surer (high, medium or low). By default medium.
    default: ""
  baseline:
    description: An earlier JSON audit to compare with, in place of the pull request's base.
    default: ""
  diff:
    description: A commit or branch to compare with, in place of the pull request's base.
    default: ""
  config:
    description: The configuration file. By default the nearest wavescope.toml or [tool.wavescope].
    default: ""
  upload-html:
    description: Attach the HTML report to the workflow run (true or false).
    default: "false"
  upload-sarif:
    description: Upload the findings to code scanning (true or false). Needs the security-events write permission.
    default: "false"
  name:
    description: Names the artifact and the code scanning category. Each use in one workflow needs its own.
    default: wavescope

outputs:
  findings:
    description: The number of findings reported. After a comparison, these are the new ones.
    value: ${{ steps.audit.outputs.findings }}
  wrong-results:
    description: How many of them compile and give wrong answers.
    value: ${{ steps.audit.outputs.wrong-results }}
  known:
    description: The number of findings that the base or baseline had already.
    value: ${{ steps.audit.outputs.known }}
  fixed:
    description: The number of findings of the base or baseline that are gone.
    value: ${{ steps.audit.outputs.fixed }}
  kernels:
    description: The number of kernels audited.
    value: ${{ steps.audit.outputs.kernels }}
  gate:
    description: Either passed or failed.
    value: ${{ steps.audit.outputs.gate }}
  json-file:
    description: The path of the whole audit, which can serve as a baseline.
    value: ${{ steps.audit.outputs.json-file }}
  html-file:
    description: The path of the HTML report.
    value: ${{ steps.audit.outputs.html-file }}
  sarif-file:
    description: The path of the SARIF log, which holds known findings too.
    value: ${{ steps.audit.outputs.sarif-file }}
  markdown-file:
    description: The path of the summary in Markdown.
    value: ${{ steps.audit.outputs.markdown-file }}

runs:
  using: composite
  steps:
    - name: Set up Python
      id: python
      uses: actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0
      with:
        python-version: "3.12"
        update-environment: false

    # -P keeps the working directory, which is the audited repository, off Python's import path.
    - name: Install wavescope
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "${PYTHON:-python3}" -P -m pip install --quiet --disable-pip-version-check --no-warn-conflicts --upgrade \
          --target "$RUNNER_TEMP/wavescope-packages" "$GITHUB_ACTION_PATH"

    - name: Audit
      id: audit
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_TARGETS: ${{ inputs.targets }}
        INPUT_ROCM: ${{ inputs.rocm }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FAIL_ON_UNKNOWN: ${{ inputs.fail-on-unknown }}
        INPUT_MIN_CONFIDENCE: ${{ inputs.min-confidence }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_DIFF: ${{ inputs.diff }}
        INPUT_CONFIG: ${{ inputs.config }}
        # To fetch the base of a merge queue that rebases, which a shallow checkout lacks.
        WAVESCOPE_FETCH_TOKEN: ${{ github.event_name == 'merge_group' && github.token || '' }}
      run: |
        PYTHONPATH="$RUNNER_TEMP/wavescope-packages" "${PYTHON:-python3}" -P -m wavescope action

    - name: Upload the HTML report
      if: ${{ !cancelled() && inputs.upload-html == 'true' && steps.audit.outputs.html-file != '' }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ inputs.name }}
        path: ${{ steps.audit.outputs.html-file }}

    - name: Upload SARIF
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.audit.outputs.sarif-file != '' }}
      uses: github/codeql-action/upload-sarif@8aad20d150bbac5944a9f9d289da16a4b0d87c1e # v4.36.2
      with:
        sarif_file: ${{ steps.audit.outputs.sarif-file }}
        category: ${{ inputs.name }}
