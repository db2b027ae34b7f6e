//! Accepting connections, with a thread for each.

use std::collections::HashMap;
use std::io::{self, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::{Incoming, Response};
use crate::lock;

/// What becomes of a request.
pub(crate) enum Delivery {
    Whole(Response),
    CutOff(Response),
    HangUp,
    Never,
}

pub(crate) type Handler = Arc<dyn Fn(&Incoming) -> Delivery + Send + Sync>;

/// A way to close each open connection, or `None` once the listener has stopped.
type Open = Arc<Mutex<Option<HashMap<usize, Box<dyn Fn() + Send>>>>>;

/// A listening socket. Dropping it closes the socket and its connections.
pub(crate) struct Listener {
    open: Open,
    /// Connects to the socket, which wakes the thread that waits on it.
    knock: Box<dyn Fn() -> bool + Send + Sync>,
    thread: Option<JoinHandle<()>>,
}

trait Stream: Read + Write + Send + Sized + 'static {
    fn closer(&self) -> io::Result<Box<dyn Fn() + Send>>;
}

impl Stream for TcpStream {
    fn closer(&self) -> io::Result<Box<dyn Fn() + Send>> {
        let stream = self.try_clone()?;
        Ok(Box::new(move || drop(stream.shutdown(Shutdown::Both))))
    }
}

impl Stream for StreamOwned<ServerConnection, TcpStream> {
    fn closer(&self) -> io::Result<Box<dyn Fn() + Send>> {
        self.sock.closer()
    }
}

#[cfg(unix)]
impl Stream for std::os::unix::net::UnixStream {
    fn closer(&self) -> io::Result<Box<dyn Fn() + Send>> {
        let stream = self.try_clone()?;
        Ok(Box::new(move || drop(stream.shutdown(Shutdown::Both))))
    }
}

impl Listener {
    /// Listens on a free loopback port, and returns its URL too.
    pub(crate) fn tcp(handler: Handler) -> io::Result<(Self, String)> {
        Self::on_port(handler, Ok)
            .map(|(listener, port)| (listener, format!("http://127.0.0.1:{port}")))
    }

    /// The same over TLS, for `localhost` and `api.github.test`. It gives its port, and its
    /// self-signed certificate as PEM.
    pub(crate) fn tls(handler: Handler) -> io::Result<(Self, u16, String)> {
        let names = ["localhost", "api.github.test"].map(String::from);
        let made = rcgen::generate_simple_self_signed(names).map_err(io::Error::other)?;
        let config = ServerConfig::builder_with_provider(crate::tls_provider().into())
            .with_safe_default_protocol_versions();
        let config = config.map_err(io::Error::other)?.with_no_client_auth();
        let config =
            config.with_single_cert(vec![made.cert.der().clone()], made.signing_key.into());
        let config = Arc::new(config.map_err(io::Error::other)?);
        let (listener, port) = Self::on_port(handler, move |stream| {
            Ok(StreamOwned::new(
                ServerConnection::new(Arc::clone(&config)).map_err(io::Error::other)?,
                stream,
            ))
        })?;
        Ok((listener, port, made.cert.pem()))
    }

    fn on_port<S: Stream>(
        handler: Handler,
        wrap: impl Fn(TcpStream) -> io::Result<S> + Send + 'static,
    ) -> io::Result<(Self, u16)> {
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let address = socket.local_addr()?;
        let accept = move || {
            let (stream, _) = socket.accept()?;
            stream.set_nodelay(true)?;
            wrap(stream)
        };
        let knock = move || TcpStream::connect(address).is_ok();
        Ok((Self::spawn(accept, knock, handler), address.port()))
    }

    #[cfg(unix)]
    pub(crate) fn unix(path: &std::path::Path, handler: Handler) -> io::Result<Self> {
        use std::os::unix::net::{UnixListener, UnixStream};
        let (socket, path) = (UnixListener::bind(path)?, path.to_owned());
        let knock =
            move || UnixStream::connect(&path).is_ok() && std::fs::remove_file(&path).is_ok();
        Ok(Self::spawn(move || Ok(socket.accept()?.0), knock, handler))
    }

    fn spawn<S: Stream>(
        accept: impl Fn() -> io::Result<S> + Send + 'static,
        knock: impl Fn() -> bool + Send + Sync + 'static,
        handler: Handler,
    ) -> Self {
        let open: Open = Arc::new(Mutex::new(Some(HashMap::new())));
        let shared = Arc::clone(&open);
        let thread = thread::spawn(move || {
            for key in 0.. {
                let accepted = accept().and_then(|stream| Ok((stream.closer()?, stream)));
                let mut guard = lock(&shared);
                let Some(connections) = guard.as_mut() else { return };
                let Ok((closer, stream)) = accepted else { continue };
                connections.insert(key, closer);
                let (registration, handler) =
                    (Registration(Arc::clone(&shared), key), Arc::clone(&handler));
                drop(guard);
                thread::spawn(move || {
                    let _registration = registration;
                    // A client that hangs up or talks nonsense ends only its own connection.
                    let _ = converse(stream, &handler);
                });
            }
        });
        Self { open, knock: Box::new(knock), thread: Some(thread) }
    }
}

/// Forgets a connection when its thread ends, even by a panic in a test's hook.
struct Registration(Open, usize);

impl Drop for Registration {
    fn drop(&mut self) {
        if let Some(connections) = lock(&self.0).as_mut() {
            connections.remove(&self.1);
        }
    }
}

fn converse(stream: impl Stream, handler: &Handler) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    while let Some(request) = Incoming::read(&mut reader)? {
        match handler(&request) {
            Delivery::Whole(response) => response.write(reader.get_mut(), true)?,
            Delivery::CutOff(response) => return response.write(reader.get_mut(), false),
            Delivery::HangUp => break,
            Delivery::Never => return io::copy(&mut reader, &mut io::sink()).map(drop),
        }
        if request.header("connection").is_some_and(|value| value.eq_ignore_ascii_case("close")) {
            break;
        }
    }
    Ok(())
}

impl Drop for Listener {
    fn drop(&mut self) {
        let connections = lock(&self.open).take();
        connections.into_iter().flatten().for_each(|(_, close)| close());
        if let (true, Some(thread)) = ((self.knock)(), self.thread.take()) {
            let _ = thread.join();
        }
    }
}
