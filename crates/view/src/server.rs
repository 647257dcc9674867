//! Serves the page, the scene and the frames, on a thread of its own.

use crate::guard::guard;
use crate::{LiveView, Replay};
use axum::Router;
use axum::extract::{Path, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use futures::Stream;
use include_dir::{Dir, include_dir};
use lodestone_web::THREE;
use std::convert::Infallible;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex, PoisonError};

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/page");
/// The port that is tried first, so that a bookmark or a tunnel goes on working.
const USUAL_PORT: u16 = 8437;

/// What the view shows.
pub enum ViewSource {
    /// The view replays a bag.
    Replay(Box<Replay>),
    /// The view follows a running simulation.
    Live(LiveView),
}

/// The view's server, listening on a port of the loopback address but not yet answering.
pub struct ViewServer(TcpListener);

/// The error that the view cannot listen on its port.
#[derive(Debug, thiserror::Error)]
#[error("cannot listen on port {port}: {cause}; choose another with --port")]
pub struct PortError {
    port: u16,
    cause: std::io::Error,
}

impl ViewServer {
    /// Listens on the port with this number. With none, it takes the usual port, or else any that
    /// is free.
    pub fn open(number: Option<u16>) -> Result<Self, PortError> {
        let bind = |port| match TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
            Ok(listener) => Ok(Self(listener)),
            Err(cause) => Err(PortError { port, cause }),
        };
        match number {
            Some(port) => bind(port),
            None => bind(USUAL_PORT).or_else(|_| bind(0)),
        }
    }

    /// Starts a thread that serves the view until the process ends, and returns the page's address.
    pub fn serve(self, source: ViewSource) -> std::io::Result<String> {
        let url = format!("http://{}/", self.0.local_addr()?);
        let routes = match source {
            ViewSource::Replay(replay) => {
                let scene = replay.scene_json.clone();
                let blocks = get(block).with_state(Arc::new(Mutex::new(*replay)));
                Router::new()
                    .route("/scene", get(async || json(scene)))
                    .route("/blocks/{number}", blocks)
            }
            ViewSource::Live(live) => Router::new()
                .route(
                    "/scene",
                    get(async |State(live): State<LiveView>| json(live.scene_json())),
                )
                .route("/news", get(updates))
                .with_state(live),
        };
        let routes = routes
            .fallback(get(file))
            .layer(axum::middleware::from_fn(guard));
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        self.0.set_nonblocking(true)?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(self.0) })?;
        std::thread::Builder::new()
            .spawn(move || runtime.block_on(axum::serve(listener, routes).into_future()))?;
        Ok(url)
    }
}

fn json(text: String) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], text).into_response()
}

async fn block(State(replay): State<Arc<Mutex<Replay>>>, Path(number): Path<usize>) -> Response {
    let frames = replay
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .block(number);
    match frames {
        Ok(Some(frames)) => json(serde_json::json!(frames).to_string()),
        Ok(None) => StatusCode::NOT_FOUND.into_response(),
        Err(cause) => (StatusCode::INTERNAL_SERVER_ERROR, cause.to_string()).into_response(),
    }
}

/// Streams a live view's updates as server-sent events. A page that is slow skips to the latest.
async fn updates(
    State(live): State<LiveView>,
) -> Sse<impl Stream<Item = Result<Event, Infallible>>> {
    let mut receiver = live.updates.subscribe();
    receiver.mark_changed();
    Sse::new(futures::stream::unfold(receiver, async |mut receiver| {
        receiver.changed().await.ok()?;
        let text = receiver.borrow_and_update().clone();
        let event = Event::default().data(if text.is_empty() { "{}" } else { &text });
        Some((Ok(event), receiver))
    }))
}

/// Serves a file of the page, or of three.js.
async fn file(uri: Uri) -> Response {
    let name = match uri.path().trim_start_matches('/') {
        "" => "index.html",
        name => name,
    };
    let text = if let Some((_, script)) = THREE.iter().find(|(file, _)| *file == name) {
        // An import map would need a script inside the page, which the security policy forbids.
        script.replace("from 'three';", "from './three.module.js';")
    } else if let Some(text) = PAGE.get_file(name).and_then(|file| file.contents_utf8()) {
        text.into()
    } else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "text/javascript; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, media_type)], text).into_response()
}
