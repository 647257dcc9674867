//! Serves the page, the scene and the frames, on a thread of its own.

use crate::guard::guard;
use crate::{Live, Replay};
use axum::Router;
use axum::extract::{Path, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use futures::Stream;
use include_dir::{Dir, include_dir};
use lodestone_web::THREE;
use std::borrow::Cow;
use std::convert::Infallible;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex, PoisonError};

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/page");
/// Tried first, so that a bookmark or a tunnel goes on working.
const USUAL_PORT: u16 = 8437;

pub enum Source {
    Replay(Box<Replay>),
    Live(Live),
}

/// On the loopback address.
pub struct Port(TcpListener);

impl Port {
    /// With no number, the usual one or else any that is free.
    pub fn open(number: Option<u16>) -> Result<Self, String> {
        let bind = |port| {
            let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, port));
            bound.map(Self).map_err(|cause| {
                format!("cannot listen on port {port}: {cause}; choose another with --port")
            })
        };
        number.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind)
    }

    /// Until the process ends. Returns the page's address.
    pub fn serve(self, source: Source) -> std::io::Result<String> {
        let url = format!("http://{}/", self.0.local_addr()?);
        let routes = match source {
            Source::Replay(replay) => {
                let scene = replay.scene_json.clone();
                let blocks = get(block).with_state(Arc::new(Mutex::new(*replay)));
                Router::new()
                    .route("/scene", get(async || json(scene)))
                    .route("/blocks/{number}", blocks)
            }
            Source::Live(live) => Router::new()
                .route(
                    "/scene",
                    get(async |State(live): State<Live>| json(live.scene_json())),
                )
                .route("/news", get(news))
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
        Err(cause) => (StatusCode::INTERNAL_SERVER_ERROR, cause).into_response(),
    }
}

/// A page that is slow skips to the latest.
async fn news(State(live): State<Live>) -> Sse<impl Stream<Item = Result<Event, Infallible>>> {
    let mut news = live.news.subscribe();
    news.mark_changed();
    Sse::new(futures::stream::unfold(news, async |mut news| {
        news.changed().await.ok()?;
        let text = news.borrow_and_update().clone();
        Some((
            Ok(Event::default().data(if text.is_empty() { "{}" } else { &text })),
            news,
        ))
    }))
}

async fn file(uri: Uri) -> Response {
    let name = Some(uri.path().trim_start_matches('/'))
        .filter(|name| !name.is_empty())
        .unwrap_or("index.html");
    // An import map would need a script inside the page, which the policy forbids.
    let library = THREE
        .iter()
        .find(|file| file.0 == name)
        .map(|file| file.1.replace("from 'three';", "from './three.module.js';"));
    let own = || PAGE.get_file(name)?.contents_utf8().map(Cow::Borrowed);
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "text/javascript; charset=utf-8",
    };
    match library.map(Cow::Owned).or_else(own) {
        Some(text) => ([(header::CONTENT_TYPE, kind)], text).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}
