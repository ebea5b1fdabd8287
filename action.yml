name: krm-patch
description: Reports the patch faults that a change brings to a kustomize repository, and shows what the change deploys

inputs:
  version:
    description: The release to install, such as v0.1.0
    required: true
  sha256:
    description: The checksum of that release's archive for the runner's platform, from its SHA256SUMS
    required: true
  url:
    description: Where to get the archive, if not from this action's repository
    default: ""
  paths:
    description: The folders to look at, one on a line
    default: .
  since:
    description: The commit to compare with. If there is none, the whole repository is audited, and no diff is written
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  build-flags:
    description: Flags for `kustomize build`, one on a line
    default: ""

runs:
  using: composite
  steps:
  - shell: bash
    run: '"$GITHUB_ACTION_PATH/tools/github-action"'
    env:
      INPUT_VERSION: ${{ inputs.version }}
      INPUT_SHA256: ${{ inputs.sha256 }}
      INPUT_URL: ${{ inputs.url }}
      INPUT_PATHS: ${{ inputs.paths }}
      INPUT_SINCE: ${{ inputs.since }}
      INPUT_BUILD_FLAGS: ${{ inputs.build-flags }}
      ACTION_REPOSITORY: ${{ github.action_repository }}
