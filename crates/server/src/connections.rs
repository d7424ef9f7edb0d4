//! Accepting connections, timing them out, and stopping within a bounded time.

use std::{
    net::SocketAddr,
    pin::pin,
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use axum::{Router, extract::ConnectInfo, serve::Listener};
use hyper::{
    Request,
    body::Incoming,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use sufler_engine::services::Lifecycle;
use tokio::{
    io,
    net::{TcpListener, TcpStream},
    time::timeout,
};
use tokio_io_timeout::TimeoutStream;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

/// A client may take this long to send a request's head, stay idle between requests, pause within a body, or leave a
/// response unread.
pub(crate) const CLIENT_TIMEOUT: Duration = Duration::from_secs(30);
/// The turns under way get this long to finish once the server is asked to stop.
const DRAIN_TIME: Duration = Duration::from_secs(20);
/// Those that are then stopped get this long to be stored and sent.
const ABORT_GRACE: Duration = Duration::from_secs(3);

pub(crate) async fn serve(
    mut listener: TcpListener,
    router: Router,
    lifecycle: &Lifecycle,
    shutdown: impl Future<Output = ()>,
) {
    let connections = TaskTracker::new();
    let stopping = CancellationToken::new();
    let mut shutdown = pin!(shutdown);
    loop {
        // Unlike the listener's own method, this one waits out a lack of file descriptors.
        let (socket, peer) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut shutdown => break,
        };
        connections.spawn(serve_connection(socket, peer, router.clone(), stopping.clone()));
    }
    drop(listener);
    stopping.cancel();
    connections.close();
    let drained = || async {
        connections.wait().await;
        lifecycle.drain().await;
    };
    if timeout(DRAIN_TIME, drained()).await.is_err() {
        tracing::warn!(
            "The turns and requests that are still under way after {} s are stopped.",
            DRAIN_TIME.as_secs()
        );
        lifecycle.stop_runs();
        timeout(ABORT_GRACE, drained()).await.ok();
    }
}

async fn serve_connection(socket: TcpStream, peer: SocketAddr, router: Router, stopping: CancellationToken) {
    // Without this, each small event of a stream waits for the previous one's acknowledgement.
    socket.set_nodelay(true).ok();
    let mut stream = TimeoutStream::new(socket);
    stream.set_write_timeout(Some(CLIENT_TIMEOUT));
    let mut stream = pin!(stream);

    let router = TowerToHyperService::new(router);
    let has_asked = AtomicBool::new(false);
    let service = service_fn(|mut request: Request<Incoming>| {
        has_asked.store(true, Ordering::Relaxed);
        request.extensions_mut().insert(ConnectInfo(peer));
        router.call(request)
    });
    {
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(CLIENT_TIMEOUT);
        let mut connection = pin!(builder.serve_connection(TokioIo::new(stream.as_mut()), service));
        match stopping.run_until_cancelled(connection.as_mut()).await {
            Some(Ok(())) => {}
            None if has_asked.load(Ordering::Relaxed) => {
                connection.as_mut().graceful_shutdown();
                connection.await.ok();
                return;
            }
            Some(Err(_)) | None => return,
        }
    }
    // A client that is still sending a refused upload would get a reset in place of the refusal, so the rest is read.
    stopping
        .run_until_cancelled(timeout(CLIENT_TIMEOUT, io::copy(&mut stream, &mut io::sink())))
        .await;
}
