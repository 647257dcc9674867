//! Keeps other sites out. A page elsewhere can make a browser ask this server (a cross-site
//! request), or give its own name our address (DNS rebinding).

use axum::extract::Request;
use axum::http::header::{self, HeaderMap};
use axum::http::{HeaderValue, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    connect-src 'self'; img-src data:; frame-ancestors 'none'";

/// Refuses a request from another site, and adds the security headers to the answer to any other.
pub async fn guard(request: Request, next: Next) -> Response {
    if !is_from_our_page(request.uri(), request.headers()) {
        let text = "This view answers only its own page, at 127.0.0.1 or localhost.\n";
        return (StatusCode::FORBIDDEN, text).into_response();
    }
    let mut response = next.run(request).await;
    for (name, value) in [
        ("content-security-policy", CONTENT_SECURITY_POLICY),
        ("cross-origin-resource-policy", "same-origin"),
        ("x-content-type-options", "nosniff"),
        // The next view on this port shows another bag.
        ("cache-control", "no-store"),
    ] {
        response
            .headers_mut()
            .insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Returns whether a request names a loopback host and comes from no other site. The host's port
/// may be any, so that a tunnel may use another.
fn is_from_our_page(uri: &Uri, headers: &HeaderMap) -> bool {
    let values = |name| {
        headers
            .get_all(name)
            .iter()
            .map(|value| value.to_str().unwrap_or("?").to_ascii_lowercase())
    };
    let [host] = &Vec::from_iter(values(header::HOST.as_str()))[..] else {
        return false;
    };
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    let follows_a_link =
        uri.path() == "/" && values("sec-fetch-dest").any(|kind| kind == "document");
    ["127.0.0.1", "localhost", "[::1]"].contains(&name)
        && uri.authority().is_none_or(|authority| authority == &**host)
        && values(header::ORIGIN.as_str())
            .all(|origin| origin.strip_prefix("http://") == Some(host))
        && values("sec-fetch-site")
            .all(|site| follows_a_link || site == "same-origin" || site == "none")
}
