//! One CEL expression, parsed once and rewritten so that it pays for its work and calls our functions.

use std::sync::{Arc, LazyLock};
use std::{iter, mem};

use cel::common::ast::{CallExpr, EntryExpr, Expr, IdedExpr, LiteralValue, operators};
use cel::common::types::CelOptional;
use cel::parser::PrattParser;
use cel::{Context, ExecutionError};
use serde_json::Value;

use super::budget::Budget;
use super::functions;
use crate::limits;

pub(super) struct CompiledRule {
    expression: IdedExpr,
    pub(super) reads_old_self: bool,
    /// The fields that lead from `self` to each value that it looks at. `has` looks at none.
    reads: Vec<Vec<String>>,
}

pub(super) enum Failure {
    /// A function or macro, by its name.
    Lacks(String),
    TooCostly,
    Other,
}

static ROOT: LazyLock<Context<'static, 'static>> =
    LazyLock::new(|| Context::with_env(Arc::new(functions::environment())));

pub(super) fn scope_with(own: cel::Value) -> Context<'static, 'static> {
    let mut scope = ROOT.new_inner_scope();
    scope.add_variable_from_value("self", own);
    scope.add_variable_as_val("oldSelf", Box::new(CelOptional::none()));
    scope
}

/// What CEL's own `duration` makes of a text.
pub(super) fn duration(text: &str) -> Option<cel::Value> {
    ROOT.resolve(&call("duration", vec![literal(LiteralValue::String(text.to_owned().into()))])).ok()
}

impl CompiledRule {
    pub(super) fn compile(source: &str) -> Option<Self> {
        if source.matches(|character: char| character.is_ascii_punctuation()).count() > limits::CEL_SIGNS {
            return None;
        }
        let mut expression = PrattParser::new().enable_optional_syntax(true).parse(source).ok()?;
        let mut program = Self { expression: IdedExpr::default(), reads_old_self: false, reads: Vec::new() };
        program.study(&mut expression, 0)?;
        rewrite(&mut expression);
        Some(Self { expression, ..program })
    }

    pub(super) fn run(&self, scope: &Context<'_, '_>, budget: &mut Budget) -> Result<cel::Value, Failure> {
        budget.paying_for(|| scope.resolve(&self.expression)).map_err(|error| match error {
            _ if budget.is_spent() => Failure::TooCostly,
            ExecutionError::UndeclaredReference(name) => Failure::Lacks(name.to_string()),
            _ => Failure::Other,
        })
    }

    /// On the way to a field, a placeholder may stand for the map that holds it.
    pub(super) fn values_read<'a>(&self, own: &'a Value) -> impl Iterator<Item = &'a Value> {
        let step = |value: &'a Value, key: &String| if value.is_string() { Some(value) } else { value.get(key) };
        self.reads.iter().filter_map(move |path| path.iter().try_fold(own, step))
    }

    /// Notes what the expression reads. Gives nothing if it is too deep to evaluate.
    fn study(&mut self, expression: &mut IdedExpr, depth: usize) -> Option<()> {
        if depth > limits::CEL_NESTING {
            return None;
        }
        self.reads_old_self |= matches!(&expression.expr, Expr::Ident(name) if name == "oldSelf");
        if let Some(path) = path_from_self(&expression.expr) {
            return (depth + path.len() <= limits::CEL_NESTING).then(|| self.reads.push(path));
        }
        children(expression).into_iter().try_for_each(|child| self.study(child, depth + 1))
    }
}

/// `["a", "b"]` for `self.a.b`. For `has(self.a.b)` it leads on to nothing, unless a placeholder stands in the way.
fn path_from_self(mut expression: &Expr) -> Option<Vec<String>> {
    let mut path = Vec::new();
    while let Expr::Select(select) = expression {
        path.push(if select.test { String::new() } else { unescape(&select.field) });
        expression = &select.operand.expr;
    }
    path.reverse();
    matches!(expression, Expr::Ident(name) if name == "self").then_some(path)
}

/// A field's name, from the way that Kubernetes spells it in CEL: `x__dash__y`, or `__namespace__` for a keyword.
fn unescape(field: &str) -> String {
    const ESCAPES: [(&str, &str); 4] = [("underscores", "__"), ("dot", "."), ("dash", "-"), ("slash", "/")];
    let (mut name, mut rest) = (String::new(), field);
    while let Some((before, after)) = rest.split_once("__") {
        let (before, after) = after.strip_prefix('_').map_or((before, after), |after| (&rest[..=before.len()], after));
        let Some((word, after)) = after.split_once("__") else { break };
        let sign = ESCAPES.into_iter().find(|(known, _)| *known == word).map_or(word, |(_, sign)| sign);
        name.extend([before, sign]);
        rest = after;
    }
    name + rest
}

fn children(expression: &mut IdedExpr) -> Vec<&mut IdedExpr> {
    match &mut expression.expr {
        Expr::Call(call) => call.target.as_deref_mut().into_iter().chain(&mut call.args).collect(),
        Expr::Comprehension(it) => {
            vec![&mut it.iter_range, &mut it.accu_init, &mut it.loop_cond, &mut it.loop_step, &mut it.result]
        }
        Expr::List(list) => list.elements.iter_mut().collect(),
        Expr::Map(map) => map.entries.iter_mut().flat_map(|entry| parts_of(&mut entry.expr)).collect(),
        Expr::Struct(message) => message.entries.iter_mut().flat_map(|entry| parts_of(&mut entry.expr)).collect(),
        Expr::Select(select) => vec![&mut select.operand],
        Expr::Ident(_) | Expr::Literal(_) | Expr::Unspecified => Vec::new(),
    }
}

fn parts_of(entry: &mut EntryExpr) -> Vec<&mut IdedExpr> {
    match entry {
        EntryExpr::MapEntry(entry) => vec![&mut entry.key, &mut entry.value],
        EntryExpr::StructField(field) => vec![&mut field.value],
    }
}

/// Gives the number of nodes that the expression had.
fn rewrite(expression: &mut IdedExpr) -> usize {
    let size = 1 + children(expression).into_iter().map(rewrite).sum::<usize>();
    match &mut expression.expr {
        Expr::Select(select) => select.field = unescape(&select.field),
        Expr::Comprehension(comprehension) => {
            let each_turn = literal(LiteralValue::Int(i64::try_from(size).unwrap_or(i64::MAX).into()));
            let range = mem::take(&mut comprehension.iter_range);
            comprehension.iter_range = call(functions::PAY_FOR_LOOP, vec![range, each_turn]);
        }
        Expr::List(_) | Expr::Map(_) => children(expression).into_iter().for_each(pay_for),
        Expr::Call(call) => rewrite_call(call),
        _ => {}
    }
    size
}

fn rewrite_call(call: &mut CallExpr) {
    use operators::{CONDITIONAL, INDEX, LOGICAL_AND, LOGICAL_NOT, LOGICAL_OR, NOT_STRICTLY_FALSE, OPT_SELECT};
    if let (OPT_SELECT, [_, IdedExpr { expr: Expr::Literal(LiteralValue::String(field)), .. }]) =
        (call.func_name.as_str(), call.args.as_mut_slice())
    {
        *field = unescape(field.inner()).into();
    }
    // The interpreter knows a macro's steps by their shape.
    let is_macro_step =
        call.args.iter().any(|argument| matches!(&argument.expr, Expr::Ident(name) if name == "@result"));
    let takes_one_step = [CONDITIONAL, INDEX, LOGICAL_AND, LOGICAL_NOT, LOGICAL_OR, NOT_STRICTLY_FALSE];
    if is_macro_step || takes_one_step.contains(&call.func_name.as_str()) {
        return;
    }
    if let Some(Expr::Ident(namespace)) = call.target.take_if(|target| is_namespace(target)).map(|target| target.expr) {
        call.func_name = format!("{namespace}.{}", call.func_name);
    }
    // A pattern from the resource would have to be compiled anew for each value, at a cost that we cannot foresee.
    let is_search = ["matches", "find", "findAll"].contains(&call.func_name.as_str());
    let has_computed_pattern = is_search && call.args.last().is_some_and(|last| !matches!(last.expr, Expr::Literal(_)));
    if has_computed_pattern {
        call.func_name = format!("{} with a computed pattern", call.func_name);
    }
    call.target.as_deref_mut().into_iter().chain(&mut call.args).for_each(pay_for);
    if functions::is_ours(&call.func_name) {
        let name = literal(LiteralValue::String(mem::take(&mut call.func_name).into()));
        let target = call.target.take().map(|target| *target);
        call.args = iter::once(name).chain(target).chain(mem::take(&mut call.args)).collect();
        functions::CALL.clone_into(&mut call.func_name);
    }
}

fn is_namespace(target: &IdedExpr) -> bool {
    matches!(&target.expr, Expr::Ident(name) if ["sets", "optional", "strings"].contains(&name.as_str()))
}

fn pay_for(expression: &mut IdedExpr) {
    *expression = call(functions::PAY, vec![mem::take(expression)]);
}

fn call(name: &str, args: Vec<IdedExpr>) -> IdedExpr {
    IdedExpr { id: 0, expr: Expr::Call(CallExpr { func_name: name.to_owned(), target: None, args }) }
}

fn literal(value: LiteralValue) -> IdedExpr {
    IdedExpr { id: 0, expr: Expr::Literal(value) }
}
