//! Arrays to try.

use serde_json::Value;

use super::sampler::{Sampler, Take, VALUES_OF_A_MEMBER, Wish, edges};
use crate::compare::cases::Case;

const MAX_LENGTH: usize = 100_001;

impl<'a> Sampler<'a> {
    /// Arrays of each length that matters, and then with one item at a time that varies.
    pub(super) fn arrays(&self, case: &Case<'a>, wish: Wish<'_>, take: Take<'_>) -> bool {
        let (least, most) = (case.count("minItems"), case.count("maxItems"));
        let slots = case.slot_count();
        let mut lengths = edges(wish.near, ["minItems", "maxItems", "maxContains"]);
        lengths.extend([least, 1, 2, slots, slots + 1]);
        for length in lengths.into_iter().filter(|it| (least..=most).contains(it)) {
            if self.array(case, length, None).is_some_and(&mut *take) {
                return true;
            }
        }
        let count = wish.count.max(VALUES_OF_A_MEMBER);
        for index in 0..most.min(slots + 1) {
            let mut place = case.item(index);
            place.extend(case.all("contains"));
            for value in self.several(&place, wish.near, count) {
                let array = self.array(case, least.max(index + 1), Some((index, value)));
                if array.is_some_and(&mut *take) {
                    return true;
                }
            }
        }
        false
    }

    pub(super) fn array(
        &self,
        case: &Case<'a>,
        length: usize,
        given: Option<(usize, Value)>,
    ) -> Option<Value> {
        if length > MAX_LENGTH {
            return None;
        }
        let slots = case.slot_count();
        let must_differ = case.all("uniqueItems").any(|is_unique| *is_unique == true);
        let mut different = Vec::new();
        if must_differ && length > slots.max(1) {
            different = self.several(&case.item(slots), &[], length + 1);
            different.retain(|value| given.as_ref().is_none_or(|(_, it)| it != value));
        }
        let mut different = different.into_iter();
        let mut items = Vec::new();
        for index in 0..length {
            items.push(match &given {
                Some((at, value)) if *at == index => value.clone(),
                _ if index >= slots && different.len() > 0 => different.next()?,
                _ => self.plainest(&case.item(index))?,
            });
        }
        Some(items.into())
    }
}
