//! Chooses, at run time, the fastest SIMD instruction set that this processor has.

use std::sync::LazyLock;

/// A SIMD instruction set to run vectorised code with. Only one that the processor supports is ever
/// made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VectorPath(InstructionSet);

#[derive(Clone, Copy, Debug, PartialEq)]
enum InstructionSet {
    /// What every processor of the target has: SSE2 on x86-64, and NEON on ARM.
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl InstructionSet {
    fn is_supported(self) -> bool {
        match self {
            Self::Portable => true,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => is_x86_feature_detected!("avx2"),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => {
                is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vl")
            }
        }
    }
}

impl VectorPath {
    /// The environment variable that may name one of the available instruction sets.
    pub const VARIABLE: &str = "LODESTONE_VECTORS";

    /// Returns the instruction sets that this processor supports, with their names. The widest is
    /// last.
    pub fn available() -> impl Iterator<Item = (&'static str, Self)> {
        let paths = [
            ("portable", InstructionSet::Portable),
            #[cfg(target_arch = "x86_64")]
            ("avx2", InstructionSet::Avx2),
            #[cfg(target_arch = "x86_64")]
            ("avx512", InstructionSet::Avx512),
        ];
        let supported = paths.into_iter().filter(|(_, set)| set.is_supported());
        supported.map(|(name, set)| (name, Self(set)))
    }

    /// Returns the instruction set that the environment names, or else the fastest.
    #[inline]
    pub fn chosen() -> Self {
        static CHOSEN: LazyLock<VectorPath> = LazyLock::new(|| {
            let default = if is_slowed_by_avx512() { "avx2" } else { "" };
            let wanted = std::env::var(VectorPath::VARIABLE).unwrap_or(default.into());
            // Of equal keys the last wins, so a name that matches none gives the widest.
            let best = VectorPath::available().max_by_key(|(name, _)| *name == wanted);
            best.map_or(VectorPath(InstructionSet::Portable), |(_, path)| path)
        });
        *CHOSEN
    }

    /// Runs `work`, compiled for this instruction set. Only what is inlined into `work` gains, so
    /// it and all that it calls should be `#[inline(always)]`.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        match self.0 {
            InstructionSet::Portable => work(),
            // SAFETY: `available` has detected these features.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx2 => unsafe { with_avx2(work) },
            // SAFETY: `available` has detected these features.
            #[cfg(target_arch = "x86_64")]
            InstructionSet::Avx512 => unsafe { with_avx512(work) },
        }
    }
}

/// Before Ice Lake, which brought VBMI2, AVX-512 lowers the clock for all that follows and takes
/// square roots no faster.
fn is_slowed_by_avx512() -> bool {
    #[cfg(target_arch = "x86_64")]
    return !is_x86_feature_detected!("avx512vbmi2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f,avx512vl")]
fn with_avx512<T>(work: impl FnOnce() -> T) -> T {
    work()
}
