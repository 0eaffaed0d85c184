//! Keeps the solvers' machine code in this crate.
//!
//! Generic code is compiled again in every crate that names its dimension, which for the solvers
//! takes minutes each time. A stage that is made through a function with no generics is compiled once.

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
