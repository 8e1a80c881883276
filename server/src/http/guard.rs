//! What every request passes through.

use super::extract::Client;
use super::{Shared, assets, cookies};
use crate::app::App;
use crate::auth;
use crate::cloud::transport::is_loopback;
use crate::error::{Error, Result};
use crate::store::credentials::Kind;
use axum::extract::{ConnectInfo, MatchedPath, Request, State};
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, HOST, ORIGIN};
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use axum::middleware::Next;
use axum::response::Response;
use std::net::SocketAddr;
use std::time::{Duration, Instant};
use tracing::Instrument;
use url::Url;

/// Gives the request an id, logs and counts it, and adds the headers that protect a browser.
pub async fn observe(State(app): Shared, request: Request, next: Next) -> Response {
    let id: String = crate::secret::random_token().chars().take(16).collect();
    // The route's pattern, never the address itself, which can hold a sign-in code.
    let route = request.extensions().get::<MatchedPath>().map_or("other", MatchedPath::as_str).to_owned();
    let (method, began, span) = (request.method().clone(), Instant::now(), tracing::info_span!("request", id));
    let mut response = next.run(request).instrument(span.clone()).await;
    let (status, took) = (response.status(), began.elapsed());
    app.metrics.request(&route, status.as_str(), took);
    if route.starts_with("/api/") {
        span.in_scope(
            || tracing::info!(%method, route, status = status.as_u16(), millis = took.as_millis() as u64, "answered"),
        );
    }
    let https = app.public_url.starts_with("https:").then_some(("strict-transport-security", "max-age=31536000"));
    let policy = assets::content_security_policy();
    let fixed = [
        ("x-request-id", id.as_str()),
        ("content-security-policy", &policy),
        ("x-content-type-options", "nosniff"),
        ("referrer-policy", "same-origin"),
    ];
    let headers = fixed
        .into_iter()
        .chain(https)
        .filter_map(|(name, value)| Some((HeaderName::from_static(name), value.parse().ok()?)));
    response.headers_mut().extend(headers.collect::<Vec<(_, HeaderValue)>>());
    response.headers_mut().entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

/// For the API: checks where a request comes from, finds its caller, and holds them to the rate limit.
pub async fn admit(
    State(app): Shared,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let headers = request.headers();
    let bearer = text(headers, AUTHORIZATION.as_str())
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let (credential, secret) = match bearer {
        Some((_, token)) => (Kind::ApiToken, Some(token.trim().to_owned())),
        None => (Kind::Session, cookies::read(&app, headers, cookies::SESSION)),
    };
    check_origin(&app, headers, request.method().is_safe(), credential == Kind::Session && secret.is_some())?;
    if request.uri().to_string().contains("%00") {
        return Err(Error::Invalid("The address has a NUL in it.".to_owned()));
    }
    // A proxy appends the address that it saw, so only the last one can be trusted.
    let forwarded = app
        .config
        .client_address_header
        .as_ref()
        .and_then(|name| headers.get_all(name).iter().next_back()?.to_str().ok()?.rsplit(',').next());
    let address = forwarded.and_then(|text| text.trim().parse().ok()).unwrap_or(peer.ip()).to_string();
    let caller = match secret {
        Some(secret) => auth::authenticate(&app, credential, &secret).await?,
        None => None,
    };
    let key = caller.as_ref().map_or_else(|| format!("address {address}"), |caller| format!("person {}", caller.id()));
    app.limiter.admit(&key, app.config.requests_per_minute, Duration::from_secs(60))?;
    request.extensions_mut().insert(Client { address, caller, credential });
    Ok(next.run(request).await)
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

fn check_origin(app: &App, headers: &HeaderMap, only_reads: bool, has_cookie: bool) -> Result<()> {
    // Without a public address the server is local, and a page that points its own name at loopback must not get in.
    let own = match &app.config.public_url {
        Some(public) => Url::parse(public).ok(),
        None => {
            text(headers, HOST.as_str()).and_then(|host| Url::parse(&format!("http://{host}")).ok()).filter(is_loopback)
        }
    };
    let own = own.ok_or_else(|| {
        Error::Forbidden("This server answers only as localhost. Set publicUrl to give it another name.".to_owned())
    })?;
    let from_own_page =
        text(headers, ORIGIN.as_str()).map_or(!has_cookie, |origin| origin == own.origin().ascii_serialization());
    (only_reads || from_own_page)
        .then_some(())
        .ok_or_else(|| Error::Forbidden("This request does not come from Poolsmith's own pages.".to_owned()))
}
