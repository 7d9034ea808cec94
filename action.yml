name: tracebridge
description: Suggest the issue that a pull request belongs to, in any mix of languages, with no server.
branding:
  icon: link
  color: blue

outputs:
  suggested:
    description: "The issue that is suggested with confidence, such as #12, or nothing."
    value: ${{ steps.answer.outputs.suggested }}
  linked:
    description: The issues that the pull request already links, separated by spaces.
    value: ${{ steps.answer.outputs.linked }}

# Every step runs in the Action's own folder, so nothing in the workspace is read or imported.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - id: requirements
      name: Name the requirements
      shell: bash
      working-directory: ${{ github.action_path }}
      run: echo "digest=$(git hash-object requirements.txt)" >> "$GITHUB_OUTPUT"

    - id: tools
      name: Restore the libraries and word vectors
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/tracebridge/tools
        key: tracebridge-tools-${{ runner.os }}-${{ runner.arch }}-${{ steps.python.outputs.python-version }}-${{ steps.requirements.outputs.digest }}

    - name: Install the libraries
      if: steps.tools.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/tracebridge/tools/venv"
        "$RUNNER_TEMP/tracebridge/tools/venv/bin/python" -m pip install --quiet --no-cache-dir -r requirements.txt

    - id: index
      name: Restore the index
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/tracebridge/index
        # A cache cannot be changed, so each run saves a new one and the next restores the newest.
        key: tracebridge-index-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: tracebridge-index-

    - id: answer
      name: Answer
      shell: bash
      working-directory: ${{ github.action_path }}
      env:
        GITHUB_TOKEN: ${{ github.token }}
      run: |
        home="$RUNNER_TEMP/tracebridge"
        export TRACEBRIDGE_DATA_DIR="$home/index" HF_HOME="$home/tools/models" XDG_CACHE_HOME="$home/tools/cache"
        "$home/tools/venv/bin/python" -E -m bot.action

    - name: Save the index
      if: always() && steps.answer.outcome != 'skipped'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/tracebridge/index
        key: ${{ steps.index.outputs.cache-primary-key }}

    # Only from the default branch: a copy saved by a pull request would serve that one alone.
    - name: Save the libraries and word vectors
      if: steps.tools.outputs.cache-hit != 'true' && !github.event.pull_request
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/tracebridge/tools
        key: ${{ steps.tools.outputs.cache-primary-key }}
