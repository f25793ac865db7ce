//! One service for each cause of waiting. A `planted:` comment marks each line that matters.

use crate::booking::{Booking, ms, route, scatter};
use crate::outside::start_bank;
use axum::Router;
use std::io;
use std::net::SocketAddr;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::{Mutex, Semaphore, mpsc, oneshot};
use tokio::time::sleep;

static RATES: Mutex<u64> = Mutex::const_new(0);
static ROOMS: Mutex<u64> = Mutex::const_new(0);
static CONNECTIONS: Semaphore = Semaphore::const_new(2);

/// A task sleeps while it holds a lock that every request needs.
pub fn lock() -> Router {
    dial9::spawn(refresh_rates()); // planted: lock-spawn
    route(quote)
}

async fn refresh_rates() {
    loop {
        sleep(ms(450)).await;
        let mut rates = RATES.lock().await;
        sleep(ms(150)).await; // planted: lock-holder
        *rates += 1;
    }
}

async fn quote(_: Booking) {
    drop(RATES.lock().await); // planted: lock-waiter
    sleep(ms(2)).await;
}

/// Twelve guests share two connections.
pub fn permits() -> Router {
    route(query)
}

async fn query(_: Booking) {
    let _connection = CONNECTIONS.acquire().await; // planted: permits-waiter
    sleep(ms(15)).await; // planted: permits-holder
}

/// One task serves every request, one at a time.
pub fn actor() -> Router {
    let (desk, queue) = mpsc::channel(64);
    dial9::spawn(clerk(queue)); // planted: actor-spawn
    route(move |_| register(desk.clone()))
}

async fn clerk(mut queue: mpsc::Receiver<oneshot::Sender<()>>) {
    while let Some(reply) = queue.recv().await {
        sleep(ms(7)).await; // planted: actor-work
        reply.send(()).ok();
    }
}

async fn register(desk: mpsc::Sender<oneshot::Sender<()>>) {
    let (reply, receipt) = oneshot::channel();
    desk.send(reply).await.ok();
    receipt.await.ok(); // planted: actor-waiter
}

/// A request makes one call for each night.
pub fn repeats() -> Router {
    route(price_nights)
}

async fn price_nights(booking: Booking) {
    for _ in 0..booking.nights {
        sleep(ms(2)).await; // planted: repeats-call
    }
}

/// Every request needs one of the two blocking threads that `main` allows in this mode.
pub fn pool() -> Router {
    route(print_invoice)
}

async fn print_invoice(_: Booking) {
    let job = tokio::task::spawn_blocking(|| std::thread::sleep(ms(16)));
    job.await.ok(); // planted: pool-waiter
}

/// The bank is slow to answer a few requests, and no field says which.
pub fn call() -> io::Result<Router> {
    let bank = start_bank()?;
    Ok(route(move |booking| charge(bank, booking)))
}

async fn charge(bank: SocketAddr, booking: Booking) {
    let slow = scatter(booking.id, 4).is_multiple_of(25);
    let mut stream = TcpStream::connect(bank).await.expect("the bank is open");
    stream.write_u8(if slow { 180 } else { 3 }).await.ok();
    stream.read_u8().await.ok(); // planted: call-waiter
}

/// After a second, two tasks take two locks in opposite orders. Every later request hangs.
pub fn deadlock() -> Router {
    dial9::spawn(audit_rates()); // planted: deadlock-first-spawn
    dial9::spawn(audit_rooms()); // planted: deadlock-second-spawn
    route(reserve)
}

async fn audit_rates() {
    sleep(ms(1000)).await;
    let _rates = RATES.lock().await;
    sleep(ms(20)).await;
    let _rooms = ROOMS.lock().await; // planted: deadlock-first
}

async fn audit_rooms() {
    sleep(ms(1000)).await;
    let _rooms = ROOMS.lock().await;
    sleep(ms(20)).await;
    let _rates = RATES.lock().await; // planted: deadlock-second
}

async fn reserve(_: Booking) {
    *ROOMS.lock().await += 1; // planted: deadlock-waiter
    sleep(ms(2)).await;
}
