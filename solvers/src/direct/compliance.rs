//! One link or bend as an equation for its impulse λ over a substep of length h.
//!
//! An element of stiffness k and damping c pulls with the strain a share θ of the way through the
//! substep: λ = −h (k C₀ + (θ h k + c) Ċ). That is Ċ + (β / h) C₀ + compliance × λ = 0,
//! a soft constraint (Catto 2011) whose β is Baumgarte's factor (1972).
//! θ is near 0 for a spring that the substep resolves, which then keeps its energy as under
//! symplectic Euler, and rises to 1 for one that it does not, which is then stable.

use sinew_core::lanes::Lanes;

/// Most of a rod's error, or of a strain past its limit, that is removed in a substep. Error that
/// the substep itself would cause is always prevented in full.
const BAUMGARTE: f64 = 0.2;

/// The same per second, where the solve is direct. The velocity that removes an error is energy
/// from nowhere, and must not grow as the substeps shrink.
const BAUMGARTE_RATE: f64 = 60.0;

/// An element is soft while h² k + h c, times its inverse effective mass, is below this. Its force would be stable
/// if simply applied up to 2 or more.
const SOFT: f64 = 1.0;

/// What an element's equation is made from.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Material {
    pub stiffness: f64,
    pub damping: f64,
    /// Bounds the acceleration of the strain per unit force, with its neighbours pulling too.
    pub inverse_effective_mass: f64,
    /// A block that is iterated with others is not solved exactly, and would ring if it tried to
    /// recover faster than a rod.
    pub is_iterated: bool,
}

/// An element's equation, for one length of substep.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Softness {
    /// Share of the starting strain that the element would remove if nothing had mass.
    pub baumgarte: f64,
    pub compliance: f64,
}

impl Material {
    /// The shortest substep in which it is not soft.
    pub fn stiff_from(&self) -> f64 {
        if self.inverse_effective_mass == 0.0 {
            return f64::INFINITY;
        }
        let (spring, dashpot) = (
            self.stiffness * self.inverse_effective_mass,
            self.damping * self.inverse_effective_mass,
        );
        2.0 * SOFT / (dashpot + (dashpot * dashpot + 4.0 * SOFT * spring).sqrt())
    }

    pub fn softness(&self, duration: f64) -> Softness {
        let Self { stiffness, damping, inverse_effective_mass, is_iterated } = *self;
        if stiffness == f64::INFINITY {
            let baumgarte =
                if is_iterated { BAUMGARTE } else { BAUMGARTE.min(BAUMGARTE_RATE * duration) };
            return Softness { baumgarte, compliance: 0.0 };
        }
        let unresolved = (duration * duration * stiffness * inverse_effective_mass).min(1e30);
        let share = unresolved / (1.0 + unresolved * if is_iterated { BAUMGARTE } else { 1.0 });
        // A share past 1 only slows the recovery, so it is not added to a dashpot that does so already.
        let elastic = duration * stiffness;
        let resistance = (share.min(1.0) * elastic + damping).max(share * elastic).max(1e-100);
        Softness {
            baumgarte: duration * stiffness / resistance,
            compliance: 1.0 / (duration * resistance),
        }
    }
}

/// The least and greatest length at the end of a substep, for a link that starts it at `length`.
#[inline(always)]
pub(super) fn limits<L: Lanes>(length: L, [least, most]: [L; 2], duration: f64) -> [L; 2] {
    let share = BAUMGARTE.min(BAUMGARTE_RATE * duration);
    [
        (length + (least - length) * share).lesser(least),
        (length + (most - length) * share).greater(most),
    ]
}

/// A link during a substep.
#[derive(Clone, Copy)]
pub(super) struct Pull<L> {
    /// Its length at the present drift.
    pub length: L,
    /// The length at which it would give no impulse.
    pub target: L,
    pub compliance: L,
    /// So far, on its second end. Tension is negative.
    pub impulse: L,
    /// The sum of its ends' inverse masses.
    pub inverse_effective_mass: L,
}

/// A link's equation at the present drift: m/s of error, and how that changes with its own impulse
/// besides moving its ends.
#[derive(Clone, Copy)]
pub(super) struct Linearised<L> {
    pub error: L,
    pub compliance: L,
    /// If a limit holds it: 1 for that of stretch or −1 for that of compression, and by how much its spring would then be
    /// short of the impulse so far, in m/s.
    pub stop: [L; 2],
}

impl<L: Lanes> Pull<L> {
    /// Its equation, for `rate` substeps a second. An infinite limit has no effect.
    #[inline(always)]
    pub fn equation(&self, limits: Option<[L; 2]>, rate: f64) -> Linearised<L> {
        let Self { length, target, compliance, impulse, .. } = *self;
        let error = (length - target) * rate + compliance * impulse;
        let zero = length.all(0.0);
        let Some([least, most]) = limits else {
            return Linearised { error, compliance, stop: [zero; 2] };
        };
        let is_long = zero.below(self.excess(most, rate));
        let is_limited = is_long | (zero.below(least) & self.excess(least, rate).below(zero));
        let (limit, side) =
            (most.when(is_long, least), zero.all(1.0).when(is_long, zero.all(-1.0)));
        Linearised {
            error: ((length - limit) * rate).when(is_limited, error),
            stop: [side.when(is_limited, zero), (target - limit) * rate - impulse * compliance],
            compliance: zero.when(is_limited, compliance),
        }
    }

    /// A limit acts as a rod while the link is past it, or pulls more than its spring does there.
    /// This is the sum of the two, times the compliance.
    #[inline(always)]
    fn excess(&self, limit: L, rate: f64) -> L {
        let spring = (self.target - limit) * rate - self.impulse * self.compliance;
        (self.length - limit) * rate * self.compliance + spring * self.inverse_effective_mass
    }
}
