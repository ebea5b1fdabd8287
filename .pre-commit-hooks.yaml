# Hooks for https://pre-commit.com. They run the krm-patch and the kustomize on your PATH.
- id: krm-patch-compile
  name: krm-patch compile
  description: Keeps the compiled files in step with their configs and bases
  entry: krm-patch compile
  language: system
  pass_filenames: false
  # A build may read any file, and a commit that only deletes one names none.
  always_run: true
- id: krm-patch-audit
  name: krm-patch audit
  description: Finds what stock kustomize does to patches that their authors did not mean
  entry: krm-patch audit
  language: system
  # One run for all the files, as they may share deployments.
  require_serial: true
  # A commit that only deletes files names none, and then all is audited.
  always_run: true
