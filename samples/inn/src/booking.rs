//! The service's one route, and the span around each request.

use axum::{Router, extract::Path, routing::get};
use std::time::Duration;
use tracing::{Instrument, info_span};

#[derive(Clone, Copy)]
pub struct Booking {
    pub id: u64,
    pub floor: u64,
    pub nights: u64,
}

impl Booking {
    /// Most stays are short, and about one in twelve is long.
    fn new(id: u64) -> Self {
        let long = scatter(id, 1).is_multiple_of(12);
        let dice = scatter(id, 2);
        Booking {
            id,
            floor: scatter(id, 3) % 5,
            nights: if long { 20 + dice % 20 } else { 1 + dice % 3 },
        }
    }
}

/// A number that looks random, and is the same in every run.
pub fn scatter(id: u64, salt: u64) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::default().hash_one((id, salt))
}

pub fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

pub fn route<H, F>(handler: H) -> Router
where
    H: Fn(Booking) -> F + Clone + Send + Sync + 'static,
    F: Future<Output = ()> + Send + 'static,
{
    let book = move |Path(id): Path<u64>| {
        let booking = Booking::new(id);
        let Booking { id, floor, nights } = booking;
        handler(booking).instrument(info_span!("book", id, floor, nights))
    };
    Router::new().route("/book/{id}", get(book))
}
