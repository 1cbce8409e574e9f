name: flamediff
description: Profile a pull request and its base, and fail on a real regression.
branding:
  icon: activity
  color: red

inputs:
  command:
    description: The benchmark command. It runs in a checkout of each commit.
    required: true
  build:
    description: A command that runs once in each checkout, without the profiler.
  fail-above:
    description: Fail if the change adds more than this percentage. Empty for no gate.
    default: "5"
  profiler:
    description: perf, callgrind, node, py-spy, go, jfr or custom. By default it follows from the command.
  split:
    description: Compare each function that matches this regular expression as its own benchmark.
  timeout:
    description: Stop after this duration, such as 10m, and report the finished rounds.
  arguments:
    description: Further options of `flamediff run`. Quotes group words; nothing is expanded.
  base:
    description: The revision to compare with. By default, the base of the pull request, merge group or push.
  working-directory:
    description: The directory of the repository in which the commands run.
    default: .
  name:
    description: Names the comment and the artifact. Each use in one pull request needs its own.
    default: flamediff
  comment:
    description: Whether to keep a comment on the pull request up to date.
    default: "true"
  package-url:
    description: The URL of flamediff's .tar.gz package. By default, flamediff on the PATH, or else this action's release.

outputs:
  result:
    description: pass, fail, blind, none (there is no gate) or error.
    value: ${{ steps.compare.outputs.result }}
  report-directory:
    description: The directory that holds NAME.html, NAME.md and NAME.json.
    value: ${{ steps.compare.outputs.report-directory }}

# Inputs reach the scripts only as environment variables, so no text is evaluated as shell code.
runs:
  using: composite
  steps:
    - name: Install flamediff
      shell: bash
      env:
        INPUT_PACKAGE_URL: ${{ inputs.package-url }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
      run: '"$GITHUB_ACTION_PATH/action/install"'
    - name: Profile both commits
      id: compare
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_FAIL_ABOVE: ${{ inputs.fail-above }}
        INPUT_PROFILER: ${{ inputs.profiler }}
        INPUT_SPLIT: ${{ inputs.split }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_NAME: ${{ inputs.name }}
      run: '"$GITHUB_ACTION_PATH/action/compare"'
    - name: Upload the page
      id: upload
      if: steps.compare.outputs.result != 'error'
      # A failed upload must not hide the verdict.
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.name }}.html
        path: ${{ steps.compare.outputs.report-directory }}/${{ inputs.name }}.html
        archive: false
        overwrite: true
    - name: Publish the report
      shell: bash
      env:
        GITHUB_TOKEN: ${{ github.token }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_COMMENT: ${{ inputs.comment }}
        RESULT: ${{ steps.compare.outputs.result }}
        REPORT_DIRECTORY: ${{ steps.compare.outputs.report-directory }}
        PAGE_URL: ${{ steps.upload.outputs.artifact-url }}
      run: '"$GITHUB_ACTION_PATH/action/publish"'
    - name: Apply the gate
      shell: bash
      env:
        EXIT_STATUS: ${{ steps.compare.outputs.exit-status }}
      run: exit "$EXIT_STATUS"
