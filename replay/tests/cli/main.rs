//! The `sinew` program from the outside: arguments in; exit status, messages and files out.

mod animations;
mod arrays;
mod bodies;
mod commands;
mod exports;
mod fixtures;
mod fluids;
mod forces;
mod formats;
mod frame_times;
mod imports;
mod keeping;
mod looks;
mod manual;
mod pictures;
mod recordings;
mod refusals;
mod removals;
mod stopping;
mod support;
mod sweeps;
mod tears;
mod usd;
mod vtk;
