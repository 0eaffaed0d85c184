//! Ropes that are asked for more than they can give yield, and never turn the load into energy.

use crate::support::{Draft, assert_at, assert_below, greatest, tangle, xy};

#[test]
fn light_rope_swings_round_to_a_sudden_great_force() {
    for newtons in [100, 1000] {
        let mut run = Draft::weightless(2)
            .object("strand", "rope", "points = [(0, 0), (1, 0)]; segments = 40; pins = [0]")
            .force(
                "constant",
                &format!("object = 'rope'; particles = [-1]; value = (0, {newtons})"),
            )
            .start();
        assert_below(greatest(run.trace(1.5, |run| run.strain())), 0.05);
        assert_at(run.at(40), xy(0.0, 1.0), 0.1);
    }
}

#[test]
fn tangle_thrown_too_fast_for_its_substeps_recovers() {
    let mut run = tangle(3, 30.0, 1).solver("substeps = 4").start();
    run.trace(0.5, |run| assert_below(run.strain(), 10.0));
    assert_below(run.strain(), 0.05);
    assert_below(run.speed(), 3.0);
}
