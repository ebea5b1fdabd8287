//! After a base or a source has changed, a stock build of the old compiled file is right, or fails. What is right is what
//! the config then makes of the base.

mod changes;

use serde_json::{Value, json};

use self::changes::{Dice, drift, routine_update};
use super::{on_all_cores, sorted};
use crate::support::{Folder, documents};

const BASE: &str = include_str!("base.yaml");

/// `DRIFT_TRIALS` asks for more.
const TRIALS_OF_EACH: u64 = 6;

/// These judge a result that is what the entry says, so the stock build has no other to give.
const CHECKS: &str = "near-miss,duplicate-key,env-order,flag-place";

/// A compiled entry of entries.yaml.
struct Subject {
    folder: Folder,
    places: Vec<String>,
}

impl Subject {
    fn compile(entry: &Value) -> Self {
        let mut fields = entry.as_object().unwrap().clone();
        let places = serde_json::from_value(fields.remove("places").unwrap()).unwrap();
        let heading = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "shop"}});
        let in_deployment = |pod| {
            let mut patch = heading.clone();
            patch["spec"] = json!({"template": {"spec": pod}});
            patch
        };
        let file = fields.remove("pod").map(in_deployment).or(fields.remove("file"));
        let (kind, list) = match fields.remove("edit") {
            Some(edit) => {
                fields.entry("target").or_insert(json!({"kind": "Deployment", "name": "shop"}));
                fields.extend(edit.as_object().unwrap().clone());
                ("Args", "edits")
            }
            None => {
                fields.insert("path".into(), "patch.yaml".into());
                ("Patch", "patches")
            }
        };
        let config =
            json!({"apiVersion": "krm-patch.dev/v1", "kind": kind, "metadata": {"name": "drift"}, list: [fields]});
        let folder = Folder::with(&[
            ("base.yaml", BASE),
            ("config.yaml", &serde_yaml::to_string(&config).unwrap()),
            ("patch.yaml", &serde_yaml::to_string(&file).unwrap()),
            ("kustomization.yaml", "resources: [base.yaml]\ntransformers: [config.yaml]\n"),
        ]);
        folder.krm_patch(&["compile"]).success();
        Self { folder, places }
    }

    /// Returns whether the stock build of this base succeeds, or an account of how it is wrong.
    fn builds(&self, base: &[Value], trial: &str) -> Result<bool, String> {
        let base: String = base.iter().map(|resource| format!("---\n{resource}\n")).collect();
        self.folder.write("base.yaml", &base);
        let stock = self.folder.run("kustomize", &["build", "."]);
        if stock.status != Some(0) {
            return Ok(false);
        }
        let meant = self.folder.krm_patch(&["run", "--skip", CHECKS, "-c", "config.yaml", "base.yaml"]);
        if meant.status == Some(0) && comparable(&stock.stdout) == comparable(&meant.stdout) {
            return Ok(true);
        }
        let [config, patch] = ["config.yaml", "patch.yaml"].map(|name| self.folder.read(name));
        let [stock_result, meant_result] = [&stock, &meant].map(|ran| Value::from(comparable(&ran.stdout)));
        Err(format!("{trial}\n{config}{patch}{base}stock: {stock_result}\nmeant: {meant_result}\n{}", meant.stderr))
    }
}

/// The order of volumes means nothing.
fn comparable(text: &str) -> Vec<Value> {
    let mut resources = documents(text);
    for pointer in ["/spec/template/spec/volumes", "/spec/values/volumes"] {
        for volumes in resources.iter_mut().filter_map(|it| it.pointer_mut(pointer)?.as_array_mut()) {
            volumes.sort_by_key(|volume| volume["name"].to_string());
        }
    }
    sorted(resources)
}

struct Tally {
    drifted: Vec<Result<bool, String>>,
    updated: Result<bool, String>,
    edited: Result<bool, String>,
}

fn try_out(number: u64, entry: &Value, trials: u64) -> Tally {
    let subject = Subject::compile(entry);
    let trial = |seed: u64| {
        let mut base = documents(BASE);
        drift(&mut base, &subject.places, &mut Dice(seed));
        subject.builds(&base, &format!("seed {seed}"))
    };
    let drifted = (0..trials).map(|own| trial(number * 1000 + own)).collect();

    let mut base = documents(BASE);
    routine_update(&mut base);
    let updated = subject.builds(&base, "a routine update");

    for name in ["config.yaml", "patch.yaml"] {
        subject.folder.write(name, subject.folder.read(name).replace("seven", "eight").replace('7', "8"));
    }
    Tally { drifted, updated, edited: subject.builds(&documents(BASE), "an edit of the source") }
}

#[test]
#[ignore = "needs kustomize"]
fn after_a_base_or_a_source_changes_the_stock_build_is_right_or_fails() {
    let trials = std::env::var("DRIFT_TRIALS").map_or(TRIALS_OF_EACH, |trials| trials.parse().unwrap());
    let entries: Vec<(u64, Value)> =
        (0..).zip(serde_yaml::from_str::<Vec<Value>>(include_str!("entries.yaml")).unwrap()).collect();
    let tallies = on_all_cores(&entries, |(number, entry)| try_out(*number, entry, trials));

    let drifted: Vec<_> = tallies.iter().flat_map(|tally| &tally.drifted).collect();
    let all = tallies.iter().flat_map(|tally| [&tally.updated, &tally.edited]).chain(drifted.iter().copied());
    let wrong: Vec<_> = all.filter_map(|outcome| outcome.clone().err()).collect();
    assert!(wrong.is_empty(), "{} builds are silently wrong:\n\n{}", wrong.len(), wrong.join("\n\n"));

    let built = drifted.iter().filter(|outcome| ***outcome == Ok(true)).count();
    let updated = tallies.iter().filter(|tally| tally.updated == Ok(true)).count();
    let summary =
        format!("{built} of {} changed bases built, and {updated} of {} updates\n", drifted.len(), tallies.len());
    // Guards that fail every build would be of no use, and changes that fail none would show nothing.
    assert!((drifted.len() / 5..drifted.len() * 4 / 5).contains(&built), "{summary}");
    assert!(updated * 100 >= tallies.len() * 95, "{summary}");
    std::io::Write::write_all(&mut std::io::stdout(), summary.as_bytes()).unwrap();
}
