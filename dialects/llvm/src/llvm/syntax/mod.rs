//! The custom forms that formats cannot express.

mod attributes;
mod branches;
mod calls;
mod directives;
mod symbols;
mod types;

use terrace_irdl::Natives;

pub(super) fn bind(natives: &mut Natives) {
    attributes::bind(natives);
    branches::bind(natives);
    calls::bind(natives);
    directives::bind(natives);
    symbols::bind(natives);
    types::bind(natives);
}
