//! How text and Markdown look.

use super::{append, edit, shop};

#[test]
#[ignore = "needs kustomize and git"]
fn a_shared_change_is_shown_once_even_under_other_names() {
    let folder = shop();
    append(&folder, "west/kustomization.yaml", "namePrefix: west-\n");
    folder.commit();
    edit(&folder, "base/settings.env", "red", "blue");
    edit(&folder, "base/web.yaml", "replicas: 1", "replicas: 2");
    edit(&folder, "base/web.yaml", "- --v=1\n        - --port=80", "- --port=80\n        - --v=1");
    let expected = "\
3 changes in 2 of 2 deployments.

east, west
                      ConfigMap/settings; ConfigMap/west-settings
base/settings.env:2   ~ data.COLOUR: red -> blue
                      Deployment/web; Deployment/west-web
base/web.yaml:13      ~ spec.template.spec.containers[name=app].args: (new order)
                      -   --v, --port
                      +   --port, --v

west
                  Deployment/west-web
base/web.yaml:6   ~ spec.replicas: 1 -> 2
";
    assert_eq!(folder.krm_patch_line("diff HEAD").success(), expected);
    assert_eq!(folder.krm_patch_line("diff HEAD --format markdown").success().matches("blue").count(), 1);
}

#[test]
#[ignore = "needs kustomize and git"]
fn the_repository_s_text_stays_text() {
    let folder = shop();
    folder.write("<b>@team/kustomization.yaml", "configMapGenerator: [{name: notes, files: [notes.md]}]\n");
    folder.write("<b>@team/notes.md", "one\n");
    folder.commit();
    folder.write("<b>@team/notes.md", "one\n````\n</details>\u{1b}[2J\n");
    let comment = folder.krm_patch_line("diff HEAD --format markdown").success();
    assert!(
        comment.contains("<summary><code>&#60;b&#62;&#64;team</code>: 1 change</summary>\n\n`````diff\n"),
        "{comment}"
    );
    assert!(comment.ends_with("+   </details>\\u{1b}[2J\n`````\n\n</details>\n"), "{comment}");
    assert!(!folder.krm_patch_line("diff HEAD").success().contains('\u{1b}'));
}

#[test]
#[ignore = "needs kustomize and git"]
fn a_long_comment_is_cut_to_fit_and_a_closed_pipe_ends_quietly() {
    let folder = shop();
    let literals: String = (0..1500).map(|number| format!("KEY_{number}=a value of some length\n")).collect();
    folder.write("east/many.env", literals);
    append(
        &folder,
        "east/kustomization.yaml",
        "configMapGenerator: [{name: settings, behavior: merge, envs: [many.env]}]\n",
    );
    append(&folder, "west/kustomization.yaml", "replicas: [{name: web, count: 7}]\n");

    let comment = folder.krm_patch_line("diff HEAD --format markdown").success();
    let left_out = 1500 - comment.matches("+ data.KEY_").count();
    assert!((60_000..=65_536).contains(&comment.chars().count()), "{}", comment.len());
    assert!(comment.contains("spec.replicas: 1 -> 7") && comment.contains(&format!("leaves out {left_out} changes")));

    let ran = folder.run("bash", &["-o", "pipefail", "-c", "krm-patch diff HEAD | head -1"]).reports(0, &[]);
    assert_eq!(ran.stdout, "1501 changes in 2 of 2 deployments.\n");
}
