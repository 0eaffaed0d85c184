//! Which ticks a recording has view frames of.

/// Picks the tick nearest to each multiple of 1/fps. Each is worked out afresh, so none drifts.
#[derive(Clone, Copy, Debug)]
pub struct Cadence {
    /// Ticks a second.
    rate: f64,
    /// Frames a second, at most `rate`.
    fps: f64,
}

impl Cadence {
    /// With no `fps`, or more than `rate`, every tick is a frame.
    pub fn new(rate: f64, fps: Option<f64>) -> Self {
        Self { rate, fps: fps.map_or(rate, |fps| fps.min(rate)) }
    }

    /// Whether the state after this many ticks is a frame.
    pub fn includes(self, tick: u64) -> bool {
        let nearest_frame = (tick as f64 * self.fps / self.rate).round();
        (nearest_frame * self.rate / self.fps).round() == tick as f64
    }
}

#[cfg(test)]
mod tests {
    use super::Cadence;

    fn frames(rate: f64, fps: Option<f64>, ticks: u64) -> Vec<u64> {
        (0..=ticks).filter(|&tick| Cadence::new(rate, fps).includes(tick)).collect()
    }

    #[test]
    fn frames_fall_on_the_nearest_ticks() {
        assert_eq!(frames(60.0, Some(10.0), 20), [0, 6, 12, 18]);
        assert_eq!(frames(60.0, Some(25.0), 12), [0, 2, 5, 7, 10, 12]);
        assert_eq!(frames(60.0, Some(24.0), 10), [0, 3, 5, 8, 10]);
        assert_eq!(frames(60.0, Some(1e-320), 100), [0]);
    }

    #[test]
    fn no_tick_is_dropped_unless_fewer_frames_are_asked_for() {
        for fps in [None, Some(59.94), Some(1e300)] {
            assert_eq!(frames(59.94, fps, 10_000).len(), 10_001);
        }
    }

    #[test]
    fn ten_hours_at_an_awkward_rate_neither_gain_nor_lose_a_frame() {
        assert_eq!(frames(60.0, Some(29.97), 2_160_000).len(), 1_078_920 + 1);
    }
}
