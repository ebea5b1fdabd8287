//! Each limit, on both sides, with the process held to 1 GiB of memory.

use crate::support::{Folder, Ran, config};

const MIB: usize = 1 << 20;

fn run(resource: &str, patch: &str) -> Ran {
    let config = config("Patch", "patches:\n- {target: {kind: A}, path: patch.yaml}\n");
    let folder = Folder::with(&[("config.yaml", &config), ("patch.yaml", patch), ("a.yaml", resource)]);
    Ran::of(
        &mut folder.command("sh", &["-c", "ulimit -v 1048576; exec krm-patch run -c config.yaml a.yaml >/dev/null"]),
    )
}

fn assert_limit(at_limit: Ran, over_limit: Ran, name: &str) {
    at_limit.success();
    over_limit.refusal(&[name]);
}

#[test]
fn input_size() {
    let of_size = |size: usize| format!("kind: A\n#{}", "x".repeat(size - 9));
    assert_limit(run(&of_size(256 * MIB), "kind: A"), run(&of_size(256 * MIB + 1), "b: c"), "input limit of 256 MiB");
}

#[test]
fn nesting() {
    let nested =
        |depth: usize, leaf: &str| format!("kind: A\na: {}{leaf}{}", "{a: ".repeat(depth - 1), "}".repeat(depth - 1));
    assert_limit(run(&nested(200, "1"), &nested(200, "2")), run(&nested(201, "1"), "b: c"), "nesting limit of 200");
    run("kind: A", &nested(201, "1")).refusal(&["nesting limit of 200"]);

    let adding = |value: &str| format!("[{{op: add, path: {}, value: {value}}}]", "/a".repeat(200));
    assert_limit(run(&nested(200, "1"), &adding("2")), run(&nested(200, "1"), &adding("[]")), "nesting limit of 200");
}

#[test]
fn alias_nodes() {
    let aliased =
        |more: &str| format!("kind: A\nx: &x 0\na: &a [{}]\nb: [{}{more}]", "0,".repeat(999), "*a,".repeat(1000));
    assert_limit(run(&aliased(""), "c: d"), run(&aliased("*x"), "c: d"), "alias");
}

#[test]
fn alias_bytes() {
    let aliased =
        |more: &str| format!("kind: A\nx: &x z\na: &a {}\nb: [{}{more}]", "x".repeat(MIB / 16), "*a,".repeat(1024));
    assert_limit(run(&aliased(""), "c: d"), run(&aliased("*x"), "c: d"), "64 MiB");
}

#[test]
fn json_patch_operations() {
    let operations = |count: usize| "- {op: add, path: /b, value: c}\n".repeat(count);
    assert_limit(run("kind: A", &operations(10_000)), run("kind: A", &operations(10_001)), "limit of 10000 operations");
}

#[test]
fn growth_by_copy() {
    // A string counts with its two quotes.
    let resource = format!("kind: A\nm: 1\na: {}", "x".repeat(MIB - 2));
    let copies = "- {op: copy, from: /a, path: /b}\n".repeat(3);
    let in_a_later_patch = format!("{copies}---\n- {{op: copy, from: /m, path: /c}}\n");
    assert_limit(run(&resource, &copies), run(&resource, &in_a_later_patch), "copy limit of 3 MiB");

    let doubling = "- {op: copy, from: /l, path: /l/-}\n".repeat(100);
    run("kind: A\nl: [x]", &doubling).refusal(&["copy limit"]);
    let fanning: String = (0..12)
        .map(|depth| format!("- {{op: replace, path: /l{}, value: [0,0,0,0,0,0,0,0,0,0]}}\n", "/*".repeat(depth)))
        .collect();
    run("kind: A\nl: []", &fanning).refusal(&["copy limit"]);
}
