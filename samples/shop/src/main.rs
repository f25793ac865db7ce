//! A small Tokio service that records itself with dial9, with or without planted faults.
//!
//! Usage: shop healthy|faulty|orders DIRECTORY

mod orders;
mod service;

use dial9::cpu::{CpuProfilingConfig, SchedEventConfig};
use dial9::memory::{Dial9Allocator, MemoryProfiler, MemoryProfilingConfig};
use dial9::process::ProcessResourceUsageConfig;
use dial9::socket::SocketAcceptQueuesConfig;
use dial9::{Dial9HandleTokioExt, DiskBuffer, RecorderPerfExt, TaskDumpConfig, TokioAttachOptions};
use dial9_utils::tracing_layer::Dial9TracingLayer;
use std::io;
use std::time::Duration;
use tokio::runtime::Builder;
use tracing_subscriber::prelude::*;

#[global_allocator]
static ALLOCATOR: Dial9Allocator = Dial9Allocator::system();

const SHUTDOWN: Duration = Duration::from_secs(60);

fn main() -> io::Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["healthy", directory] => record_service(directory, false),
        ["faulty", directory] => record_service(directory, true),
        ["orders", directory] => record_orders(directory),
        _ => Err(io::Error::other(
            "usage: shop healthy|faulty|orders DIRECTORY",
        )),
    }
}

fn start_recorder(directory: &str, rotation: Duration) -> io::Result<dial9::Recorder> {
    let writer = DiskBuffer::builder()
        .base_path(directory)
        .max_total_size(256 << 20)
        .rotation_period(rotation)
        .build()?;
    Ok(dial9::recorder(writer)
        .segment_metadata([("service".to_string(), "shop".to_string())])
        .with_cpu_profiling(CpuProfilingConfig::default().frequency_hz(499))
        .with_sched_events(SchedEventConfig::default().include_kernel(true))
        .with_process_resource_usage(ProcessResourceUsageConfig::default())
        .with_socket_accept_queues(SocketAcceptQueuesConfig::default())
        .build())
}

fn workers(count: usize) -> Builder {
    let mut builder = Builder::new_multi_thread();
    builder.enable_all().worker_threads(count);
    builder
}

fn record_service(directory: &str, faulty: bool) -> io::Result<()> {
    let recorder = start_recorder(directory, Duration::from_secs(60))?;
    let options = TokioAttachOptions::builder()
        .runtime_name("main")
        .task_tracking_enabled(true)
        .build();
    let runtime = recorder
        .handle()
        .attach_tokio_runtime(workers(3), options)?;

    dial9::block_on(&runtime, service::serve(faulty));

    // Workers flush their last events as the runtime shuts down.
    drop(runtime);
    recorder.graceful_shutdown(SHUTDOWN);
    Ok(())
}

fn with_task_dumps(name: &str) -> TokioAttachOptions {
    let dumps = TaskDumpConfig::builder().idle_threshold(Duration::from_millis(100));
    TokioAttachOptions::builder()
        .runtime_name(name)
        .task_tracking_enabled(true)
        .task_dump_config(dumps.build())
        .build()
}

fn record_orders(directory: &str) -> io::Result<()> {
    let recorder = start_recorder(directory, Duration::from_millis(1500))?;
    let handle = recorder.handle().clone();
    tracing_subscriber::registry()
        .with(Dial9TracingLayer::new())
        .init();
    let memory = MemoryProfilingConfig::builder()
        .sample_rate_bytes(128 << 10)
        .track_liveset(true);
    let _profiler = MemoryProfiler::from_config(memory.build())
        .install(handle.clone())
        .map_err(io::Error::other)?;

    let api = handle.attach_tokio_runtime(workers(2), with_task_dumps("api"))?;
    let mailer = std::thread::spawn(move || -> io::Result<()> {
        let mut builder = Builder::new_current_thread();
        builder.enable_all();
        let runtime = handle.attach_tokio_runtime(builder, with_task_dumps("mail"))?;
        dial9::block_on(&runtime, orders::send_mail());
        Ok(())
    });

    dial9::block_on(&api, orders::take_orders())?;

    mailer.join().expect("the mailer panicked")?;
    drop(api);
    recorder.graceful_shutdown(SHUTDOWN);
    Ok(())
}
