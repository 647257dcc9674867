//! The fastest vectors that this processor has, chosen at run time.

use std::sync::LazyLock;

/// Only one that the processor can run is ever made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VectorPath(Kind);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// What every processor of the target has: SSE2 on x86-64, and NEON on ARM.
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl VectorPath {
    /// It may name one of the available paths.
    pub const VARIABLE: &str = "LODESTONE_VECTORS";

    /// By name, with the widest last.
    pub fn available() -> impl Iterator<Item = (&'static str, Self)> {
        let all = [
            ("portable", Kind::Portable, true),
            #[cfg(target_arch = "x86_64")]
            ("avx2", Kind::Avx2, is_x86_feature_detected!("avx2")),
            #[cfg(target_arch = "x86_64")]
            (
                "avx512",
                Kind::Avx512,
                is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vl"),
            ),
        ];
        all.into_iter()
            .filter(|own| own.2)
            .map(|own| (own.0, Self(own.1)))
    }

    #[inline]
    pub fn chosen() -> Self {
        static CHOSEN: LazyLock<VectorPath> = LazyLock::new(|| {
            let usual = if is_slowed_by_widest() { "avx2" } else { "" };
            let wanted = std::env::var(VectorPath::VARIABLE).unwrap_or(usual.into());
            let best = VectorPath::available().max_by_key(|own| own.0 == wanted);
            best.map_or(VectorPath(Kind::Portable), |own| own.1)
        });
        *CHOSEN
    }

    /// Only what is inlined into `work` gains, so it and all that it calls should be `#[inline(always)]`.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn run<T>(self, work: impl FnOnce() -> T) -> T {
        match self.0 {
            Kind::Portable => work(),
            // SAFETY: `available` has detected these features.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => unsafe { with_avx2(work) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => unsafe { with_avx512(work) },
        }
    }
}

/// Before Ice Lake, which brought VBMI2, AVX-512 lowers the clock for all that follows and takes roots no faster.
fn is_slowed_by_widest() -> bool {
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
