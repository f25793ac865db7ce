//! Serves requests as fast as it can, to record a trace of production size for `make bench`.
//!
//! Usage: rush REQUESTS DIRECTORY. A request makes about 30 events.

use dial9::cpu::{CpuProfilingConfig, SchedEventConfig};
use dial9::{Dial9HandleTokioExt, DiskBuffer, RecorderPerfExt, TokioAttachOptions};
use dial9_utils::tracing_layer::Dial9TracingLayer;
use std::hint::black_box;
use std::io;
use std::time::Duration;
use tokio::runtime::Builder;
use tokio::sync::{mpsc, oneshot};
use tracing_subscriber::prelude::*;

const CLIENTS: u64 = 64;
const WORKERS: usize = 4;
const SEGMENT_BYTES: u64 = 64 << 20;

type Stock = mpsc::Sender<oneshot::Sender<u64>>;

fn main() -> io::Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [requests, directory] = &args[..] else {
        return Err(io::Error::other("usage: rush REQUESTS DIRECTORY"));
    };
    let requests: u64 = requests.parse().map_err(io::Error::other)?;
    let writer = DiskBuffer::builder()
        .base_path(directory)
        .max_file_size(SEGMENT_BYTES)
        .max_total_size(64 << 30)
        .build()?;
    let recorder = dial9::recorder(writer)
        .with_cpu_profiling(CpuProfilingConfig::default())
        .with_sched_events(SchedEventConfig::default().include_kernel(true))
        .build();
    tracing_subscriber::registry()
        .with(Dial9TracingLayer::new())
        .init();
    let mut builder = Builder::new_multi_thread();
    builder.enable_all().worker_threads(WORKERS);
    let options = TokioAttachOptions::builder().task_tracking_enabled(true);
    let runtime = recorder
        .handle()
        .attach_tokio_runtime(builder, options.build())?;

    dial9::block_on(&runtime, serve(requests))?;

    drop(runtime);
    recorder.graceful_shutdown(Duration::from_secs(600));
    Ok(())
}

async fn serve(requests: u64) -> io::Result<()> {
    let (stock, mut questions): (Stock, _) = mpsc::channel(256);
    dial9::spawn(async move {
        while let Some(asker) = questions.recv().await {
            let _ = asker.send(work(200));
        }
    });
    let clients: Vec<_> = (0..CLIENTS)
        .map(|first| dial9::spawn(client(first, requests, stock.clone())))
        .collect();
    for client in clients {
        client.await??;
    }
    Ok(())
}

async fn client(first: u64, requests: u64, stock: Stock) -> io::Result<()> {
    for id in (first..requests).step_by(CLIENTS as usize) {
        dial9::spawn(request(id, stock.clone())).await?;
        tokio::time::sleep(Duration::from_millis(1 + id % 7)).await;
    }
    Ok(())
}

#[tracing::instrument(skip(stock))]
async fn request(id: u64, stock: Stock) {
    for _ in 0..2 {
        let (asker, answer) = oneshot::channel();
        let _ = stock.send(asker).await;
        work(1000 + answer.await.unwrap_or(0) % 1000);
    }
    if id % 50_000 == 49_999 {
        std::thread::sleep(Duration::from_millis(30));
    }
}

fn work(rounds: u64) -> u64 {
    (0..rounds).fold(1, |sum, round| black_box(sum * 31 + round) % 1_000_003)
}
