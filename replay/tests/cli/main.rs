//! The `sinew` program from the outside: arguments in; exit status, messages and files out.

mod arrays;
mod commands;
mod pictures;
mod refusals;
mod stopping;
mod support;
