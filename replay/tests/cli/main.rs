//! The `sinew` program from the outside: arguments in; exit status, messages and files out.

mod arrays;
mod commands;
mod fixtures;
mod imports;
mod pictures;
mod recordings;
mod refusals;
mod stopping;
mod support;
