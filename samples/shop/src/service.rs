//! Three seconds of requests. t9's tests find the planted faults by their `planted:` comments.

use std::hint::black_box;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::time::{interval, sleep};

const REQUESTS: u64 = 1000;
const POOL_SIZE: u64 = 40;

struct Shop {
    faulty: bool,
    stock: Mutex<u64>,
}

pub async fn serve(faulty: bool) {
    let stock = Mutex::new(REQUESTS);
    let shop = Arc::new(Shop { faulty, stock });
    let mut arrivals = interval(Duration::from_millis(3));
    let mut requests = Vec::new();
    for id in 0..REQUESTS {
        arrivals.tick().await;
        if id < POOL_SIZE {
            dial9::spawn(keep_connection()); // planted: pool
        }
        if faulty && id % 250 == 150 {
            start_restock(shop.clone());
        }
        requests.push(dial9::spawn(handle(shop.clone(), id)));
    }
    for request in requests {
        request.await.expect("a request panicked");
    }
}

async fn handle(shop: Arc<Shop>, id: u64) {
    reserve_item(&shop);
    sleep(Duration::from_millis(2)).await;
    if shop.faulty && id % 250 == 50 {
        charge_card();
    }
    let heavy = shop.faulty && id % 250 == 100;
    black_box(price_basket(if heavy { 12_000_000 } else { 20_000 }));
    if id.is_multiple_of(5) {
        dial9::spawn(await_receipt(shop.faulty)); // planted: leak
    }
}

/// Waits for a payment provider without giving the worker back.
#[inline(never)]
fn charge_card() {
    std::thread::sleep(black_box(Duration::from_millis(60))); // planted: sleep
    black_box(());
}

#[inline(never)]
fn reserve_item(shop: &Shop) {
    let mut stock = shop.stock.lock().expect("stock is poisoned"); // planted: mutex
    *stock -= 1;
}

/// Holds the stock lock on a thread of its own, so that requests queue up behind it.
fn start_restock(shop: Arc<Shop>) {
    let restock = move || {
        let mut stock = shop.stock.lock().expect("stock is poisoned");
        *stock += count_shelves(10_000_000) % 2;
    };
    let thread = std::thread::Builder::new().name("restock".to_string());
    thread.spawn(restock).expect("cannot start a thread");
}

#[inline(never)]
fn count_shelves(shelves: u64) -> u64 {
    (0..shelves).fold(1, |sum, shelf| black_box(sum * 17 + shelf) % 999_983)
}

#[inline(never)]
fn price_basket(items: u64) -> u64 {
    (0..items).fold(1, |sum, item| black_box(sum * 31 + item) % 1_000_003) // planted: cpu
}

/// In the faulty run the receipt never comes.
async fn await_receipt(faulty: bool) {
    if faulty {
        std::future::pending::<()>().await;
    }
    sleep(Duration::from_millis(20)).await;
}

/// Lives as long as the service: many tasks, but no leak.
async fn keep_connection() {
    loop {
        sleep(Duration::from_millis(250)).await;
    }
}
