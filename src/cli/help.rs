//! The long texts of `--help`.

pub(super) const ABOUT: &str = "\
Patches Kubernetes resources as their author meant, or fails and says why.

Without a command this is a KRM function: a ResourceList comes in on stdin and goes out on stdout. Its
functionConfig has apiVersion krm-patch.dev/v1 and one of these kinds:

  Patch           strategic, merge and JSON patches, with entries as in kustomize's `patches:`
  Args            edits a container's or kubeadm's flags by name
  KubeadmPatches  applies a kubeadm patches folder
  KubeadmSync     makes the static Pods follow a ClusterConfiguration
  Check           finds most of what the API server would refuse
  Pipeline        runs several of these in one call";

pub(super) const EXAMPLES: &str = "\
A config:
  apiVersion: krm-patch.dev/v1
  kind: Patch
  metadata: {name: storage}
  patches:
  - path: patch.yaml
    target: {kind: Deployment, name: web}

Examples:
  krm-patch run -c config.yaml --diff manifests/
  krm-patch install kustomize && kustomize build --enable-alpha-plugins overlay
  kpt fn eval package --exec krm-patch --fn-config config.yaml
  kpt fn eval package --exec krm-patch -- kind=Deployment path=patch.yaml
  kpt fn eval package --exec krm-patch -- name=web set=--v=2
  kpt fn eval package --exec krm-patch -- Check

kpt's keys:
  target  group version kind name namespace labelSelector annotationSelector
  Patch   path patch type embedded format lists args order createParents allowNameChange allowKindChange
          missingContainer missingPath
  Args    remove removeItems set prepend add addItems
          container path component env before spelling keyed switches
  others  allowNoTargetMatch expectMatches strict skip

Exit status: 0 done, 1 refused, 2 wrong usage, 3 --exit-code or --check found something to change.

Variables, for plugins, which take no flags:
  KRM_PATCH_LOG=FILE              also append the messages to FILE
  KRM_PATCH_EXPLAIN=1             as --explain
  KRM_PATCH_LOAD_RESTRICTOR=none  as --load-restrictor none";

pub(super) const RUN_EXAMPLES: &str = "\
Examples:
  krm-patch run -c config.yaml app.yaml                    print the result
  krm-patch run -p patch.yaml app.yaml                     apply a patch with no config
  helm template chart | krm-patch run -c config.yaml       patch a stream
  krm-patch run -c config.yaml --diff --explain manifests  see what would change, and why
  krm-patch run -c flags.yaml --in-place /etc/kubernetes/manifests
  krm-patch run -c sync.yaml --exit-code /etc/kubernetes/manifests   exit 3 on drift";

pub(super) const CHECK_EXAMPLES: &str = "\
Examples:
  krm-patch check manifests/
  kustomize build overlay | krm-patch check --strict --skip unknown-field
  krm-patch check --schemas crds/ --kubernetes-version 1.35 manifests/";

pub(super) const AUDIT_EXAMPLES: &str = "\
Examples:
  krm-patch audit                            every kustomization below this folder
  krm-patch audit --since origin/main        only what this branch brings
  krm-patch audit --fix apps
  krm-patch audit --strict --format github   in GitHub Actions
  krm-patch audit -- --enable-helm           for builds that need flags

A comment `# krm-patch: skip RULE,...` on a finding's line, or the one above, silences it.";

pub(super) const BLAME_EXAMPLES: &str = "\
Examples:
  krm-patch blame prod                                every resource, with a file and a line in the margin
  krm-patch blame prod Deployment/web
  krm-patch blame prod Deployment/web spec.replicas   every value that the field had
  krm-patch blame prod -- --enable-helm               for a build that needs flags";

pub(super) const DIFF_EXAMPLES: &str = "\
Examples:
  krm-patch diff HEAD                            what is not yet committed
  krm-patch diff origin/main apps                what this branch does to the deployments of a folder
  krm-patch diff origin/main --format markdown   a comment for a pull request
  krm-patch diff HEAD --exit-code                exit 3 unless the builds stay the same
  krm-patch diff HEAD -- --enable-alpha-plugins  with the repository's own plugins";

pub(super) const INSTALL_EXAMPLES: &str = "\
Examples:
  krm-patch install kustomize && kustomize build --enable-alpha-plugins overlay
  krm-patch install helm && helm template chart --post-renderer krm-patch --post-renderer-args config.yaml";

pub(super) const MIGRATE_EXAMPLES: &str = "\
Examples:
  krm-patch migrate --dry-run overlays/prod          see how the build would change
  krm-patch migrate overlays/prod
  krm-patch migrate --recursive --move .             a whole repository
  krm-patch migrate overlays/prod -- --enable-exec   for a build that needs flags";

pub(super) const COMPILE_EXAMPLES: &str = "\
Examples:
  krm-patch compile                      after editing a config or a base; commit what it writes
  krm-patch compile --check              in CI: exit 3 if a compiled file is missing, stale or edited
  krm-patch compile -- --enable-helm     for builds that need flags";

pub(super) const EXPORT_EXAMPLES: &str = "\
Examples:
  krm-patch kubeadm export generated -c flags.yaml -o /etc/kubernetes/patches
  krm-patch kubeadm export generated -c more.yaml -o /etc/kubernetes/patches --keep
  krm-patch kubeadm export generated --edited /etc/kubernetes/manifests -o /etc/kubernetes/patches
  kubeadm upgrade node --patches /etc/kubernetes/patches";
