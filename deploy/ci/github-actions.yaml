# Posts the plan of each pull request as one comment, which later pushes edit. Save it in .github/workflows.
# It needs the variable CORAL_CLI_URL, where you keep the archive of make dist, and the secret
# CORAL_KUBECONFIG, for the service account of rights.yaml. GitHub gives no secret to a fork's pull request.
name: Coral plan
on:
  pull_request:
    paths: ["fleet/**"]
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: coral-plan-${{ github.event.pull_request.number }}
  cancel-in-progress: true
jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: {fetch-depth: 2, persist-credentials: false}
      - name: Install kubectl coral
        env:
          URL: ${{ vars.CORAL_CLI_URL }}
        run: |
          curl --fail --silent --show-error --location "$URL" | tar -xzC "$RUNNER_TEMP"
          echo "$RUNNER_TEMP/kubectl-coral/bin" >>"$GITHUB_PATH"
      - name: Plan
        env:
          CORAL_KUBECONFIG: ${{ secrets.CORAL_KUBECONFIG }}
        # HEAD is the merge that GitHub would make, and its first parent is the base. 2 means changes.
        run: |
          export KUBECONFIG=$RUNNER_TEMP/kubeconfig
          echo "$CORAL_KUBECONFIG" >"$KUBECONFIG"
          git worktree add --quiet --detach "$RUNNER_TEMP/base" HEAD^1
          kubectl coral plan -k fleet --base "$RUNNER_TEMP/base/fleet" -o markdown >"$RUNNER_TEMP/plan.md" || [ $? = 2 ]
      - name: Comment
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/plan.md"
