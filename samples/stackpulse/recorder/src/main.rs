//! Runs a program, and writes a spool of it and of its children.
//! Usage: recorder SPOOL PROGRAM [ARGUMENT...]

use stackpulse::process::Launch;
use stackpulse::record::ProcessScope;
use stackpulse::{Recorder, SampleRate, Spool};
use std::{env, error::Error, fs::File, time::Duration};

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = env::args().skip(1).collect();
    let [spool, program, arguments @ ..] = words.as_slice() else {
        return Err("usage: recorder SPOOL PROGRAM [ARGUMENT...]".into());
    };
    let (mut recorder, mut child) = Recorder::builder(SampleRate::hz(499)?)
        .stack_size(60 * 1024)
        .include_kernel(true)
        .scope(ProcessScope::Descendants)
        .prepare(
            Launch::new(program).args(arguments),
            Spool::retained(File::create(spool)?)?,
        )?
        .start()?;
    while child.try_wait()?.is_none() {
        recorder.poll(Duration::from_millis(50))?;
    }
    recorder.finish()?;
    Ok(())
}
