# Copy this into .gitlab-ci.yml, turn on "Pipelines must succeed", and add a pipeline schedule for the full audit.
#
# Set two CI/CD variables: COLDSTART_URL, from which git can clone Coldstart's source,
# and COLDSTART_REF, the commit to build. These jobs run a merge request's commands,
# so mark every secret variable as protected, and keep the job token from pushing.

.coldstart:
  # Use an image that also has whatever the project's checks, classes and projections run.
  image: golang:1.26
  timeout: 1h
  variables:
    GIT_DEPTH: "0" # the audit reads the branch's history
  before_script:
    # The binary is built apart from the merge request, and before any of its code runs.
    - git clone --quiet --no-checkout "${COLDSTART_URL:?}" /tmp/coldstart
    - git -C /tmp/coldstart checkout --quiet "${COLDSTART_REF:?}"
    - CGO_ENABLED=0 go build -C /tmp/coldstart -o /tmp/bin/coldstart ./cmd/coldstart
    # The project's commands are handed neither the job's variables nor the token in the clone's address.
    - git remote set-url origin "$CI_PROJECT_URL"
    - gate() { env -i HOME="$HOME" PATH="/tmp/bin:$PATH" CI=true coldstart "$@"; }
  # The report joins the checkout only once that has been judged.
  after_script:
    - cp /tmp/coldstart-report.* .

coldstart-verify:
  extends: .coldstart
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - gate verifystrict --format junit > /tmp/coldstart-report.xml
  artifacts:
    when: always
    reports:
      junit: coldstart-report.xml

coldstart-audit:
  extends: .coldstart
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - set -o pipefail
    # The first is set only where the pipeline runs on the result of the merge.
    - base="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    - gate audit --since "$base" --format markdown | tee /tmp/coldstart-report.md
  artifacts:
    when: always
    expose_as: Coldstart audit
    paths: [coldstart-report.md]

coldstart-full-audit:
  extends: .coldstart
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  script:
    - gate audit --format junit > /tmp/coldstart-report.xml
  artifacts:
    when: always
    reports:
      junit: coldstart-report.xml
