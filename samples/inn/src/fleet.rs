//! One host of a fleet. `INN_VERSION` 2.1 is slower than 2.0, and `INN_COLD` makes the host bad.

use crate::booking::{Booking, ms, route};
use axum::Router;
use std::env;
use std::time::Instant;
use tokio::time::sleep;

/// The segment metadata that says what is running.
pub fn labels() -> Vec<(String, String)> {
    let version = env::var("INN_VERSION").map(|version| ("app.version".into(), version));
    version.into_iter().collect()
}

pub fn app() -> Router {
    if env::var_os("INN_COLD").is_some() {
        dial9::spawn(refill_cache());
    }
    let checks_twice = env::var("INN_VERSION").is_ok_and(|version| version == "2.1");
    route(move |booking| book(booking, checks_twice))
}

async fn book(_: Booking, checks_twice: bool) {
    sleep(ms(4)).await;
    if checks_twice {
        sleep(ms(10)).await; // planted: fleet-version
    }
}

async fn refill_cache() {
    loop {
        sleep(ms(100)).await;
        let start = Instant::now();
        while start.elapsed() < ms(120) {} // planted: fleet-host
    }
}
