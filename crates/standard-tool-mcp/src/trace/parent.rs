/// A span in another process, as a `traceparent` and a `tracestate` name it.
#[derive(Clone)]
#[cfg_attr(
    not(any(feature = "client", feature = "opentelemetry-0_33")),
    expect(dead_code, reason = "only an exporter or an upstream reads it")
)]
pub(super) struct Parent {
    pub(super) trace: u128,
    pub(super) span: u64,
    pub(super) flags: u8,
    pub(super) state: Option<String>,
}

impl Parent {
    /// Nothing, unless `traceparent` is well formed. A bad `tracestate` is only left out.
    #[cfg(feature = "server")]
    pub(super) fn parse(traceparent: &str, tracestate: Option<&str>) -> Option<Self> {
        /// "Sampled" and "random". The others have no meaning yet, and must not be passed on.
        const KNOWN_FLAGS: u8 = 0b11;
        /// What W3C asks everyone to pass on, in bytes.
        const LONGEST_STATE: usize = 512;

        let mut fields = traceparent.split('-');
        let mut hex = |digits: usize| {
            let is_digit = |byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
            let field = fields.next()?;
            if field.len() != digits || !field.bytes().all(is_digit) {
                return None;
            }
            u128::from_str_radix(field, 16).ok()
        };
        let (version, trace, span, flags) = (hex(2)?, hex(32)?, hex(16)?, hex(2)?);
        // A later version may add fields.
        let has_too_many = version == 0 && fields.next().is_some();
        if version == 0xff || has_too_many || trace == 0 || span == 0 {
            return None;
        }
        let is_printable = |state: &str| state.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        let state = tracestate
            .filter(|state| (1..=LONGEST_STATE).contains(&state.len()) && is_printable(state));
        Some(Self {
            trace,
            span: span.try_into().ok()?,
            flags: u8::try_from(flags).ok()? & KNOWN_FLAGS,
            state: state.map(str::to_owned),
        })
    }

    #[cfg(feature = "client")]
    pub(super) fn traceparent(&self) -> String {
        format!(
            "00-{:032x}-{:016x}-{:02x}",
            self.trace, self.span, self.flags
        )
    }
}
