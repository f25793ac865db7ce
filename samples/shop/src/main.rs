//! A small Tokio service that records itself with dial9, with or without planted faults.
//!
//! Usage: shop healthy|faulty DIRECTORY

mod service;

use dial9::cpu::{CpuProfilingConfig, SchedEventConfig};
use dial9::{Dial9HandleTokioExt, DiskBuffer, RecorderPerfExt, TokioAttachOptions};
use std::io;
use std::time::Duration;

fn main() -> io::Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["healthy", directory] => record_service(directory, false),
        ["faulty", directory] => record_service(directory, true),
        _ => Err(io::Error::other("usage: shop healthy|faulty DIRECTORY")),
    }
}

fn record_service(directory: &str, faulty: bool) -> io::Result<()> {
    let writer = DiskBuffer::builder()
        .base_path(directory)
        .max_total_size(256 << 20)
        .build()?;
    let recorder = dial9::recorder(writer)
        .segment_metadata([("service".to_string(), "shop".to_string())])
        .with_cpu_profiling(CpuProfilingConfig::default().frequency_hz(499))
        .with_sched_events(SchedEventConfig::default().include_kernel(true))
        .build();

    let mut builder = tokio::runtime::Builder::new_multi_thread();
    builder.enable_all().worker_threads(3);
    let options = TokioAttachOptions::builder()
        .runtime_name("main")
        .task_tracking_enabled(true)
        .build();
    let runtime = recorder.handle().attach_tokio_runtime(builder, options)?;

    dial9::block_on(&runtime, service::serve(faulty));

    // Workers flush their last events as the runtime shuts down.
    drop(runtime);
    recorder.graceful_shutdown(Duration::from_secs(30));
    Ok(())
}
