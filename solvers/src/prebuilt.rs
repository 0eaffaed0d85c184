//! Keeps the solvers' machine code in this crate.
//!
//! Generic code is compiled again in every crate that names its dimension, which for the solvers
//! takes minutes each time. A stage that is made through a function with no generics is compiled once.
//! So is a method that is `#[inline(never)]` and named here, which keeps it out of `scenes`, where code
//! is optimised for size.

use std::hint::black_box;

use sinew_core::{Backend, ContactScheme, Scheme};

use crate::{ImplicitCg, Impulse, Penalty, Projection, SequentialImpulse, Textbook};

/// Calls `make::<D>` with these arguments, through such a function.
macro_rules! prebuilt {
    ($make:ident::<$dimension:ident>($($argument:ident: $type:ty),*)) => {{
        #[inline(never)]
        fn in_dimension(dimension: usize, $($argument: $type),*) -> Box<dyn std::any::Any> {
            match dimension {
                2 => Box::new($make::<2>($($argument),*)),
                _ => Box::new($make::<3>($($argument),*)),
            }
        }
        *in_dimension($dimension, $($argument),*).downcast().expect("a world has 2 or 3 dimensions")
    }};
}

pub(crate) use prebuilt;

/// It need not be called.
#[inline(never)]
pub fn compile_both_dimensions() {
    step_control::<2>();
    step_control::<3>();
}

fn step_control<const D: usize>() {
    black_box([
        <Projection as Backend<D>>::substeps as *const (),
        <ImplicitCg as Backend<D>>::substeps as _,
        <Impulse as Backend<D>>::substeps as _,
        <SequentialImpulse as ContactScheme<D>>::substeps as _,
        <Penalty as ContactScheme<D>>::substeps as _,
        <Textbook as Scheme<D>>::substeps as _,
        <Textbook as Scheme<D>>::check as _,
    ]);
}
