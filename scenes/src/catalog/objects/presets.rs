//! Ready-made materials. The manual says which figures rest on measurements, and whose.

use crate::schema::Preset;

#[rustfmt::skip]
pub(super) const FABRICS: &[Preset] = &[
    Preset::new("silk", &[("density", 0.06), ("stretch", 2400.0), ("shear", 10.0), ("bend", 1e-6), ("damping", 5e-3), ("bend_damping", 0.03)]),
    Preset::new("cotton", &[("density", 0.15), ("stretch", 6000.0), ("shear", 150.0), ("bend", 6e-6), ("damping", 5e-3), ("bend_damping", 0.03)]),
    Preset::new("denim", &[("density", 0.4), ("stretch", 1e4), ("shear", 150.0), ("bend", 2.4e-5), ("damping", 5e-3), ("bend_damping", 0.03)]),
    Preset::new("leather", &[("density", 0.9), ("stretch", 2e4), ("shear", 5000.0), ("bend", 6e-4), ("damping", 1e-3), ("bend_damping", 0.02)]),
    Preset::new("rubber", &[("density", 1.0), ("stretch", 2000.0), ("shear", 700.0), ("bend", 2e-4), ("damping", 2e-3), ("bend_damping", 2e-3)]),
];

#[rustfmt::skip]
pub(super) const ROPES: &[Preset] = &[
    Preset::new("twine", &[("radius", 0.001), ("density", 0.002), ("stretch", 1000.0), ("bend", 2e-6), ("twist", 1e-6), ("damping", 1e-3), ("bend_damping", 0.02)]),
    Preset::new("rope", &[("radius", 0.005), ("density", 0.065), ("stretch", 2e4), ("bend", 2e-3), ("twist", 1e-3), ("damping", 1e-3), ("bend_damping", 0.02)]),
    Preset::new("bungee", &[("radius", 0.004), ("density", 0.05), ("stretch", 100.0), ("bend", 4e-4), ("twist", 2.7e-4), ("damping", 5e-3), ("bend_damping", 0.02)]),
    Preset::new("cable", &[("radius", 0.003), ("density", 0.15), ("stretch", 1e6), ("bend", 0.05), ("twist", 0.04), ("damping", 1e-4), ("bend_damping", 0.01)]),
    Preset::new("spaghetti", &[("radius", 0.0015), ("density", 0.008), ("stretch", 0.7), ("bend", 4e-7), ("twist", 2.7e-7), ("damping", 0.02), ("bend_damping", 0.05)]),
];
