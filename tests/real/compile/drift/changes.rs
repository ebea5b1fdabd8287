//! The changes that a base goes through.

use serde_json::{Value, json};

/// SplitMix64, so that a seed gives the same changes for ever.
pub(super) struct Dice(pub(super) u64);

impl Dice {
    pub(super) fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        usize::try_from((mixed ^ (mixed >> 31)) % u64::try_from(bound).unwrap()).unwrap()
    }
}

/// The index of a place's resource, and the pointer in that.
fn locate(base: &[Value], place: &str) -> (usize, String) {
    let (kind, path) = place.split_once('/').unwrap();
    match base.iter().position(|resource| resource["kind"] == kind) {
        Some(index) => (index, format!("/{path}")),
        None => (0, format!("/spec/template/spec/{path}")),
    }
}

pub(super) fn drift(base: &mut Vec<Value>, places: &[String], dice: &mut Dice) {
    for number in 0..=dice.below(2) {
        let (index, path) = locate(base, &places[dice.below(places.len())]);
        match dice.below(12) {
            0 => base[index]["metadata"]["name"] = "store".into(),
            1 | 2 => {
                let mut newcomer = base[index].clone();
                newcomer["metadata"]["name"] = format!("newcomer{number}").into();
                if dice.below(2) == 0 {
                    change_at(&mut newcomer, &path, number, dice);
                }
                base.push(newcomer);
            }
            _ => change_at(&mut base[index], &path, number, dice),
        }
    }
}

/// The updates that must not break a build: a new image, a new first variable, and a new first volume.
pub(super) fn routine_update(base: &mut [Value]) {
    let prepend = |list: &mut Value, element: Value| {
        *list = [element].into_iter().chain(list.as_array().cloned().unwrap_or_default()).collect();
    };
    let variable = json!({"name": "FIRST", "value": "1"});
    for resource in base {
        let pointer = if resource["kind"] == "Release" { "/spec/values" } else { "/spec/template/spec" };
        let Some(pod) = resource.pointer_mut(pointer) else { continue };
        prepend(&mut pod["volumes"], json!({"name": "first", "emptyDir": {}}));
        let Some(Value::Array(containers)) = pod.get_mut("containers") else {
            prepend(&mut pod["env"], variable.clone());
            continue;
        };
        for container in containers {
            container["image"] = "next:2".into();
            prepend(&mut container["env"], variable.clone());
        }
    }
}

fn change_at(resource: &mut Value, path: &str, number: usize, dice: &mut Dice) {
    let (parent, key) = path.rsplit_once('/').unwrap();
    let Some(Value::Object(parent)) = resource.pointer_mut(parent) else { return };
    match parent.get_mut(key) {
        Some(_) if key != "containers" && dice.below(6) == 0 => drop(parent.remove(key)),
        Some(Value::Array(list)) if !list.is_empty() => change_list(list, key, number, dice),
        _ => drop(parent.insert(key.to_owned(), gained(key))),
    }
}

/// What a field holds once the base gains it, or has it anew.
fn gained(key: &str) -> Value {
    match key {
        "args" | "extraArgs" => json!(["--gained"]),
        "data" => json!({"app.yaml": "level: info\nsite: two\n"}),
        "env" => json!([{"name": "GAINED", "value": "1"}]),
        "envFrom" => json!([{"configMapRef": {"name": "settings"}}]),
        "labels" => json!({"tier": "back"}),
        "livenessProbe" => json!({"exec": {"command": ["true"]}, "periodSeconds": 3}),
        "nodeSelector" => json!({"disk": "fast"}),
        "ports" => json!([{"containerPort": 1}]),
        "resources" => json!({"limits": {"memory": "1Gi"}}),
        "strategy" => json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1}}),
        "tolerations" => json!([{"key": "gained", "operator": "Exists"}]),
        "volumes" => json!([{"name": "gained", "emptyDir": {}}]),
        _ => json!([{"name": "gained", "image": "gained:1"}]),
    }
}

fn change_list(list: &mut Vec<Value>, key: &str, number: usize, dice: &mut Dice) {
    let (one, other, gap) = (dice.below(list.len()), dice.below(list.len()), dice.below(list.len() + 1));
    match dice.below(7) {
        0 => list.swap(one, other),
        // A copy of a neighbour is the likeliest to be taken for it.
        1 | 2 => list.insert(gap, renamed(&list[one], &format!("inserted{number}"), 1000 + number)),
        3 => list[one] = renamed(&list[one], &format!("renamed{number}"), 2000 + number),
        4 if list.len() > 1 => drop(list.remove(one)),
        5 => {
            // Only a variable may be there twice.
            let is_allowed = |new: &Value| {
                new["name"] == "PORT" || new.is_string() || list.iter().all(|it| it["name"] != new["name"])
            };
            let element = rival_of_the_entries(key, dice).filter(is_allowed);
            list.splice(gap..gap, element);
        }
        _ => list[one] = changed(&list[one]),
    }
}

/// An element that the entries add, change or remove too, or a word that changes how flags are read.
fn rival_of_the_entries(key: &str, dice: &mut Dice) -> Option<Value> {
    match key {
        "args" | "extraArgs" => Some(["--new=2", "--listen=:1", "-mode=odd", "--", "input.txt"][dice.below(5)].into()),
        "containers" => Some(json!({"name": "proxy", "image": "own:1", "tty": true})),
        "env" if dice.below(2) == 0 => Some(json!({"name": "PORT", "value": "repeated"})),
        "env" => Some(json!({"name": "NEW", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}})),
        "volumes" => Some(json!({"name": "store", "emptyDir": {}})),
        _ => None,
    }
}

fn renamed(element: &Value, name: &str, port: usize) -> Value {
    let Value::Object(mut fields) = element.clone() else { return format!("--{name}=1").into() };
    for (key, value) in [("name", json!(name)), ("key", json!(name)), ("containerPort", json!(port))] {
        if let Some(field) = fields.get_mut(key) {
            *field = value;
        }
    }
    fields.into()
}

/// Under the same name, with another value or another member of its one-of group.
fn changed(element: &Value) -> Value {
    let Value::Object(mut fields) = element.clone() else { return format!("{}0", element.as_str().unwrap()).into() };
    let changes = [
        ("emptyDir", "hostPath", json!({"path": "/srv"})),
        ("value", "valueFrom", json!({"fieldRef": {"fieldPath": "metadata.name"}})),
        ("image", "image", json!("other:9")),
        ("containerPort", "hostPort", json!(8000)),
        ("operator", "effect", json!("NoSchedule")),
    ];
    for (old, new, value) in changes {
        if fields.contains_key(old) {
            fields.retain(|key, _| key != old || !["emptyDir", "value"].contains(&old));
            fields.insert(new.to_owned(), value);
        }
    }
    fields.into()
}
