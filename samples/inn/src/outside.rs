//! The world outside the runtime, on plain threads: the guests, and a bank to call.

use crate::booking::{ms, scatter};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::thread;
use std::time::{Duration, Instant};

const GUESTS: u64 = 12;

pub fn start_guests(inn: SocketAddr, load: Duration) {
    for number in 0..GUESTS {
        thread::spawn(move || guest(inn, number, load));
    }
}

/// Books again and again over one kept-alive connection, and never gives up on an answer.
fn guest(inn: SocketAddr, number: u64, load: Duration) -> io::Result<()> {
    let start = Instant::now();
    let mut stream = TcpStream::connect(inn)?;
    let mut answers = BufReader::new(stream.try_clone()?).lines();
    let mut id = number;
    while start.elapsed() < load {
        thread::sleep(ms(20 + scatter(id, 0) % 60));
        stream.write_all(format!("GET /book/{id} HTTP/1.1\r\nHost: inn\r\n\r\n").as_bytes())?;
        while answers.next().transpose()?.is_some_and(|l| !l.is_empty()) {}
        id += GUESTS;
    }
    Ok(())
}

/// Starts a server that reads a byte, and echoes it after that many milliseconds.
pub fn start_bank() -> io::Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            thread::spawn(move || teller(stream));
        }
    });
    Ok(address)
}

fn teller(mut stream: TcpStream) -> io::Result<()> {
    let mut delay = [0];
    stream.read_exact(&mut delay)?;
    thread::sleep(ms(delay[0].into()));
    stream.write_all(&delay)
}
