- id: wavescope
  name: wavescope
  description: Stops a commit that adds GPU code which breaks on AMD GPUs.
  language: python
  entry: wavescope audit --diff HEAD
  args: [--fail-on, build-error]
  # The call graph needs the whole tree, so the changed files only decide whether the hook runs.
  pass_filenames: false
  require_serial: true
  files: (?i)(\.(cu|cuh|cuinl|hip|ptx|[ch](c|h|pp|xx|\+\+)?|in[lc]|[it]pp|[it]cc|txx|cmake|ma?k|py)|requirements[^ ]*\.(txt|in)|(^|/)(CMakeLists\.txt|(GNU)?Makefile(\.[^/]*)?|(pyproject|wavescope)\.toml))$
