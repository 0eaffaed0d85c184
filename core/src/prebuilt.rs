//! Keeps this crate's machine code in this crate.
//!
//! Generic code is compiled again in every crate that names its dimension, unless it is `#[inline(never)]`
//! and a crate below has compiled it already. So each large entry point has that mark, and is named here.

use std::hint::black_box;

use crate::elements::ElementKind;
use crate::{
    Blueprint, Command, Controls, Moment, Object, State, Surroundings, World, find_overlap,
};

/// It need not be called.
#[inline(never)]
pub fn compile_both_dimensions() {
    entry_points::<2>();
    entry_points::<3>();
}

fn entry_points<const D: usize>() {
    black_box([
        World::<D>::new as *const (),
        World::<D>::step_probed as _,
        World::<D>::check as _,
        Blueprint::<D>::untangle as _,
        World::<D>::clone as _,
        World::<D>::drop_scratch as _,
        World::<D>::figures as _,
        World::<D>::extremes as _,
        World::<D>::contacts as _,
        World::<D>::cast_ray as _,
        World::<D>::snapshot as _,
        World::<D>::restore as _,
        World::<D>::retune as _,
        Blueprint::<D>::crossings as _,
        Command::<D>::to_tables as _,
        Command::<D>::from_tables as _,
        Controls::<D>::apply as _,
        Controls::<D>::is_clear as _,
        Controls::<D>::obstruction as _,
        ElementKind::<D>::of_membranes as _,
        Moment::<D>::figures as _,
        Object::<D>::check_change as _,
        State::<D>::hash as _,
        Surroundings::<D>::survey as _,
        Surroundings::<D>::near_pairs as _,
        Surroundings::<D>::hazards as _,
        find_overlap::<D> as _,
    ]);
}
