//! A service that uses a lock, permits, an actor, the blocking pool and an outside call, all well.

use crate::booking::{ms, route};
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
static CONNECTIONS: Semaphore = Semaphore::const_new(16);

pub fn app() -> io::Result<Router> {
    let bank = start_bank()?;
    let (desk, queue) = mpsc::channel(64);
    dial9::spawn(refresh_rates());
    dial9::spawn(clerk(queue));
    Ok(route(move |_| book(desk.clone(), bank)))
}

/// Waits first, and locks only to store the result.
async fn refresh_rates() {
    loop {
        sleep(ms(150)).await;
        *RATES.lock().await += 1;
    }
}

async fn clerk(mut queue: mpsc::Receiver<oneshot::Sender<()>>) {
    while let Some(reply) = queue.recv().await {
        reply.send(()).ok();
    }
}

async fn book(desk: mpsc::Sender<oneshot::Sender<()>>, bank: SocketAddr) {
    reserve().await;
    query().await;

    let (reply, receipt) = oneshot::channel();
    desk.send(reply).await.ok();
    receipt.await.ok();

    let invoice = tokio::task::spawn_blocking(|| std::thread::sleep(ms(1)));
    invoice.await.ok();

    let mut stream = TcpStream::connect(bank).await.expect("the bank is open");
    stream.write_u8(3).await.ok();
    stream.read_u8().await.ok();
}

/// Takes both locks, always in this order.
async fn reserve() {
    let rate = RATES.lock().await;
    *ROOMS.lock().await += *rate;
}

async fn query() {
    let _connection = CONNECTIONS.acquire().await;
    sleep(ms(2)).await;
}
