# Posts the plan of each merge request as a comment. Include it from .gitlab-ci.yml. It needs the variables
# CORAL_CLI_URL, where you keep the archive of make dist; KUBECONFIG, of type File, for the service account of
# rights.yaml; and COMMENT_TOKEN, a project access token with the role Reporter and the scope api.
coral-plan:
  image: buildpack-deps:stable-scm  # any with glibc, git and curl
  interruptible: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      changes: ["fleet/**/*"]
  script:
    - curl --fail --silent --show-error --location "$CORAL_CLI_URL" | tar -xzC /opt
    - curl --fail --silent --show-error --location --output /usr/local/bin/kubectl https://dl.k8s.io/release/v1.34.1/bin/linux/amd64/kubectl
    - chmod +x /usr/local/bin/kubectl
    - git fetch --quiet --depth=1 origin "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - git worktree add --quiet --force --detach /tmp/base "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    # 2 means changes.
    - /opt/kubectl-coral/bin/kubectl-coral plan -k fleet --base /tmp/base/fleet -o markdown >plan.md || [ $? = 2 ]
  after_script:
    - >-
      curl --fail --silent --show-error --output /dev/null --header "PRIVATE-TOKEN: $COMMENT_TOKEN"
      --data-urlencode body@plan.md
      "$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
