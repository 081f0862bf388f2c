use std::fs::{self, File};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::{self, Child, Command};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use super::{client, listen};

const LOG: &str = "server.log";

/// A running `tenon serve`, and the folder that it has to itself.
pub struct Process {
    child: Child,
    dir: PathBuf,
    pub address: SocketAddr,
}

impl Process {
    #[track_caller]
    pub fn start(settings: &[&str]) -> Self {
        let mut attempts = 3; // another process can take the port before the server does
        loop {
            let mut process = match Self::spawn(settings) {
                Ok(process) => process,
                Err(error) => panic!(
                    "the test needs the server: put tenon on PATH, or set TENON_BIN to it: {error}"
                ),
            };
            if process.answers() {
                return process;
            }
            attempts -= 1;
            assert!(attempts > 0, "the server did not start");
        }
    }

    fn spawn(settings: &[&str]) -> io::Result<Self> {
        let (_, address) = listen();
        let port = address.port().to_string();
        let dir = env::temp_dir().join(format!("tenon-test-{}-{port}", process::id()));
        fs::create_dir(&dir)?;
        let log = File::create(dir.join(LOG))?;
        let binary = env::var_os("TENON_BIN").filter(|path| !path.is_empty());
        let spawned = Command::new(binary.unwrap_or("tenon".into()))
            .args(["serve", "--native-functions", "--bind", "127.0.0.1"])
            .args(["--port", &port, "--appendonly", "no", "--save", "", "--dir"])
            .arg(&dir)
            .args(settings)
            .stdout(log.try_clone()?)
            .stderr(log)
            .spawn();
        let child = spawned.inspect_err(|_| drop(fs::remove_dir_all(&dir)))?;
        Ok(Self {
            child,
            dir,
            address,
        })
    }

    /// Waits until the server answers at its address, or exits.
    fn answers(&mut self) -> bool {
        let identity = format!("process_id:{}\r", self.child.id());
        let deadline = Instant::now() + Duration::from_secs(30);
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            let info = client::command::<String>(self.address, "INFO", "server");
            if info.is_ok_and(|info| info.contains(&identity)) {
                return true;
            }
            thread::sleep(Duration::from_millis(2));
        }
        false
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Nothing here can be helped if it fails.
        let _ = self.child.kill();
        let _ = self.child.wait();
        if thread::panicking() {
            let log = fs::read(self.dir.join(LOG)).unwrap_or_default();
            eprintln!("the server's log:\n{}", String::from_utf8_lossy(&log));
        }
        let _ = fs::remove_dir_all(&self.dir);
    }
}
