//! How a jellyfish swims and turns in each sort of fluid. The figures were found by trial.

pub(super) struct Gait {
    /// Radians of curl at full effort: relaxed, and what a stroke adds.
    pub curl: [f64; 2],
    /// Whether a side that makes less effort has a smaller stroke.
    pub weakens: bool,
    /// The share of a beat by which a side starts sooner, for each share that its effort is greater.
    pub lead: f64,
    /// Radians by which a side stays more curled, for each share that its effort is less.
    pub tuck: f64,
    /// It steers by the way that it will face in so many beats, ...
    pub foresight: f64,
    /// ... and turns most sharply when that is so many radians off course.
    pub off_course: f64,
}

impl Gait {
    pub fn of(dimension: usize, is_stirring: bool) -> Self {
        let plain = Self {
            curl: [0.9, 1.3],
            weakens: false,
            lead: 0.0,
            tuck: 0.0,
            foresight: 0.0,
            off_course: 0.6,
        };
        match (dimension, is_stirring) {
            // The braces of a section share a stroke out between its sides, so only their timing turns it.
            (2, false) => Self { lead: -0.035, ..plain },
            (_, false) => Self { weakens: true, ..plain },
            // Both sides push on the same water, so a weak side hardly turns it. A jet that leaves askew does, and goes on turning it. In
            // 2D a shallow bell would be caught between the two vortices that it has shed.
            (2, true) => Self {
                curl: [1.7, 0.9],
                lead: 0.15,
                tuck: 1.5,
                foresight: 1.0,
                off_course: 1.0,
                ..plain
            },
            (_, true) => Self { lead: 0.15, tuck: 0.5, foresight: 1.0, ..plain },
        }
    }
}
