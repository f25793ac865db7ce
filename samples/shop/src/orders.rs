//! Four seconds of orders under `tracing` spans, on two runtimes. t9's tests find the planted
//! answers by their `planted:` comments.

use dial9_utils::dial9_span;
use dial9_utils::span::Instrument as _;
use std::hint::black_box;
use std::io;
use std::net::{TcpListener, TcpStream};
use std::sync::Mutex;
use std::time::Duration;
use tokio::time::{interval, sleep};

const ORDERS: u64 = 800;
const SLOW_SUPPLIER_ORDER: u64 = 200;
const AUDITED_ORDER: u64 = 350;
const FREEZING_ORDER: u64 = 500;
const ARCHIVING_ORDER: u64 = 650;

static RECEIPTS: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

pub async fn take_orders() -> io::Result<()> {
    // Three connections that nobody accepts.
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    let _waiting: Vec<_> = (0..3).map(|_| TcpStream::connect(address)).collect();

    let mut arrivals = interval(Duration::from_millis(5));
    let mut orders = Vec::new();
    for id in 0..ORDERS {
        arrivals.tick().await;
        orders.push(dial9::spawn(order(id)));
        if id == FREEZING_ORDER {
            // One for each worker.
            dial9::spawn(reload_prices());
            dial9::spawn(reload_prices());
        }
    }
    for order in orders {
        order.await?;
    }
    Ok(())
}

#[tracing::instrument]
async fn order(id: u64) {
    let supplier_ms = if id == SLOW_SUPPLIER_ORDER { 150 } else { 2 };
    let asking = sleep(Duration::from_millis(supplier_ms));
    asking
        .instrument(dial9_span!("ask_supplier", order_id: u64 = id))
        .await;
    black_box(vec![1u8; 48 << 10]); // planted: churn
    keep_receipt();
    if id == AUDITED_ORDER {
        (0..30).for_each(audit_line);
    }
    if id == ARCHIVING_ORDER {
        tokio::task::block_in_place(archive);
    }
    if id.is_multiple_of(8) {
        dial9::spawn(track_parcel()); // planted: leak
    }
}

#[inline(never)]
fn keep_receipt() {
    let receipt = vec![1u8; 32 << 10]; // planted: memory
    RECEIPTS.lock().expect("poisoned").push(receipt);
}

#[tracing::instrument]
fn audit_line(line: u64) {
    black_box(line);
}

/// Blocks, but has handed its worker to another thread first.
#[inline(never)]
fn archive() {
    std::thread::sleep(black_box(Duration::from_millis(40))); // planted: in place
    black_box(());
}

async fn reload_prices() {
    std::thread::sleep(black_box(Duration::from_millis(80))); // planted: stall
    black_box(());
}

/// The parcel never arrives.
async fn track_parcel() {
    loop {
        sleep(Duration::from_millis(400)).await; // planted: await
    }
}

/// On a current-thread runtime, so that one slow task holds up the other.
pub async fn send_mail() {
    let mut rounds = interval(Duration::from_millis(20));
    for round in 0..195 {
        rounds.tick().await;
        if round == 50 {
            dial9::spawn(render_newsletter()); // planted: culprit
        }
        dial9::spawn(async {}); // planted: victim
    }
}

async fn render_newsletter() {
    let pages = (0..6_000_000u64).fold(1, |sum, page| black_box(sum * 31 + page) % 1_000_003);
    black_box(pages);
}
