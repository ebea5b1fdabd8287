//! A changed field, in the words of `--explain`.

use crate::diagnostics::{Remark, Rule, Severity};
use crate::krm::secrets;
use crate::value::changes::{Change, ChangeKind, brief};

pub(crate) fn describe(Change { path, kind }: Change<'_>, is_secret: bool) -> Remark {
    let show =
        |value| if is_secret && !secrets::is_public(&path) { secrets::WITHHELD.to_owned() } else { brief(value) };
    let message = match kind {
        ChangeKind::Added(new) => format!("added {}", show(new)),
        ChangeKind::Removed(old) => format!("removed {}", show(old)),
        ChangeKind::Replaced { old, new } => format!("{} -> {}", show(old), show(new)),
        ChangeKind::Reordered => "reordered".to_owned(),
    };
    Remark::new(Severity::Info, Rule::Changed, path, message)
}
