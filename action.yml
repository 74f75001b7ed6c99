name: Tenon
description: Have Tenon do a task in the checkout, and prove it. The changes stay in the working files.
inputs:
  task:
    description: What to do
    required: true
  verify:
    description: The command that must pass. By default it is detected.
  provider:
    description: The model's host. Give its key in the step's env.
  model:
    description: The model's id
  max-tokens:
    description: The budget
  comment:
    description: If true, post the result on the event's issue or pull request
    default: "false"
runs:
  using: composite
  steps:
    - name: Build Tenon
      shell: bash
      run: GOTOOLCHAIN=auto CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/tenon/" ./cmd/tenon
    # Inputs are only ever variables, so none can become shell.
    - name: Run the task
      id: task
      shell: bash
      run: PATH="$PATH:$RUNNER_TEMP/tenon" bash "$GITHUB_ACTION_PATH/deploy/action.sh"
      env:
        TASK: ${{ inputs.task }}
        VERIFY: ${{ inputs.verify }}
        PROVIDER: ${{ inputs.provider }}
        MODEL: ${{ inputs.model }}
        MAX_TOKENS: ${{ inputs.max-tokens }}
    # Only this step has the token.
    - name: Comment
      if: ${{ !cancelled() && steps.task.outcome != 'skipped' && inputs.comment == 'true' && (github.event.issue.number || github.event.pull_request.number) }}
      shell: bash
      run: gh api "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" --silent --field "body=@$RUNNER_TEMP/tenon-result.md"
      env:
        GH_TOKEN: ${{ github.token }}
        NUMBER: ${{ github.event.issue.number || github.event.pull_request.number }}
