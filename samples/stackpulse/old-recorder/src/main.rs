//! The recorder again, for stackpulse 0.1 to 0.5, which attach to a process that exists.
//! Usage: old-recorder SPOOL PROGRAM [ARGUMENT...]

use stackpulse::{AttachMode, PerfRecorder, PerfRecorderOptions};
use std::process::{Command, Stdio};
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, error::Error};

const FREQUENCY: u32 = 499;

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = env::args().skip(1).collect();
    let [spool, command @ ..] = words.as_slice() else {
        return Err("usage: old-recorder SPOOL PROGRAM [ARGUMENT...]".into());
    };
    // The shell waits until its input is closed.
    let mut child = Command::new("sh")
        .args(["-c", "read -r _; exec \"$@\"", "-"])
        .args(command)
        .stdin(Stdio::piped())
        .spawn()?;
    let options = PerfRecorderOptions {
        frequency: FREQUENCY,
        stack_size: 60 * 1024,
        include_kernel: true,
        inherit_child_processes: true,
        start_timestamp_us: SystemTime::now().duration_since(UNIX_EPOCH)?.as_micros() as u64,
        sample_interval_us: u64::from(1_000_000 / FREQUENCY),
    };
    let mode = AttachMode::StopAttachEnableResume;
    let mut recorder = PerfRecorder::attach(child.id(), spool, mode, options)?;
    drop(child.stdin.take());
    while child.try_wait()?.is_none() {
        recorder.wait()?;
        recorder.consume_available()?;
    }
    recorder.finish()?;
    Ok(())
}
