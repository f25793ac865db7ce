//! A small axum service that records itself with dial9. Each mode has one reason to wait, or none.
//!
//! Usage: inn healthy|lock|permits|actor|repeats|pool|call|deadlock|fleet DIRECTORY

mod booking;
mod faults;
mod fleet;
mod healthy;
mod outside;

use dial9::cpu::CpuProfilingConfig;
use dial9::{Dial9HandleTokioExt, DiskBuffer, RecorderPerfExt, TaskDumpConfig, TokioAttachOptions};
use dial9_utils::dial9_axum::axum_0_8;
use dial9_utils::tracing_layer::Dial9TracingLayer;
use std::io;
use std::time::Duration;
use tokio::net::TcpListener;
use tracing_subscriber::prelude::*;

/// How long the service outlives its load, so that only a hung request is left unanswered.
const DRAIN: Duration = Duration::from_millis(300);

fn main() -> io::Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [mode, directory] = &args[..] else {
        return Err(io::Error::other("usage: inn MODE DIRECTORY"));
    };
    let files = DiskBuffer::builder()
        .base_path(directory)
        .max_total_size(256 << 20)
        .build()?;
    let recorder = dial9::recorder(files)
        .segment_metadata(fleet::labels())
        .with_cpu_profiling(CpuProfilingConfig::default())
        .build();
    tracing_subscriber::registry()
        .with(Dial9TracingLayer::new())
        .init();

    let mut builder = tokio::runtime::Builder::new_multi_thread();
    builder.enable_all().worker_threads(2);
    if mode == "pool" {
        builder.max_blocking_threads(2);
    }
    let options = TokioAttachOptions::builder()
        .task_tracking_enabled(true)
        .task_dump_config(TaskDumpConfig::default())
        .build();
    let runtime = recorder.handle().attach_tokio_runtime(builder, options)?;
    let served = dial9::block_on(&runtime, serve(mode.clone()));

    drop(runtime);
    recorder.graceful_shutdown(Duration::from_secs(60));
    served
}

async fn serve(mode: String) -> io::Result<()> {
    let app = match mode.as_str() {
        "healthy" => healthy::app()?,
        "lock" => faults::lock(),
        "permits" => faults::permits(),
        "actor" => faults::actor(),
        "repeats" => faults::repeats(),
        "pool" => faults::pool(),
        "call" => faults::call()?,
        "deadlock" => faults::deadlock(),
        "fleet" => fleet::app(),
        _ => return Err(io::Error::other(format!("no such mode: {mode}"))),
    };
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    // Modes with many awaits in a request run for less time, to keep their traces small.
    let brief = matches!(mode.as_str(), "healthy" | "repeats" | "fleet");
    let load = Duration::from_millis(if brief { 900 } else { 2000 });
    outside::start_guests(listener.local_addr()?, load);
    let server = axum_0_8::serve(listener, app.into_make_service()).with_executor(|connection| {
        dial9::spawn(connection);
    });
    dial9::spawn(server.into_future());
    tokio::time::sleep(load + DRAIN).await;
    Ok(())
}
