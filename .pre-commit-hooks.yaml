# Hooks for https://pre-commit.com. Each judges the whole record, because
# deleting one file can break a link in another.
- id: coldstart-regenerate
  name: coldstart regenerate
  description: Bring the generated files up to date.
  entry: coldstart regenerate
  language: golang
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
- id: coldstart-verify
  name: coldstart verify
  description: Judge the record. Add --strict to args for what a close must pass.
  entry: coldstart verify
  language: golang
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
