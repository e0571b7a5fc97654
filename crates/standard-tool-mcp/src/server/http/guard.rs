//! The checks that keep strangers and web pages away from tools on a socket.

use std::{
    fmt,
    net::{IpAddr, TcpListener, ToSocketAddrs},
};

use http::{
    HeaderMap, Uri,
    header::{HOST, ORIGIN},
    uri::Authority,
};
use subtle::ConstantTimeEq;

use crate::server::{Refusal, ServerError, ServerErrorKind, caller::bearer_token};

/// Who may reach a server. The fields are as the setters of [`Server`](crate::Server) describe them.
#[derive(Clone, Default)]
pub struct Guard {
    /// Further names for the `Host` header.
    pub hosts: Vec<String>,
    /// Further values for the `Origin` header.
    pub origins: Vec<String>,
    /// The bearer token.
    pub token: Option<String>,
    /// Whether an address beyond loopback may go without a token.
    pub allow_unauthenticated: bool,
}

impl Guard {
    /// Checks the settings and listens, unless the address would be open to all. The socket is non-blocking.
    pub fn bind(&mut self, address: impl ToSocketAddrs) -> Result<TcpListener, ServerError> {
        self.validate()?;
        let addresses: Vec<_> = address
            .to_socket_addrs()
            .map_err(|error| invalid(format!("expected HOST:PORT to listen on: {error}")))?
            .collect();
        if let Some(open) = addresses
            .iter()
            .find(|address| !address.ip().to_canonical().is_loopback())
            && self.token.is_none()
            && !self.allow_unauthenticated
        {
            let message = format!(
                "{open} can be reached from other machines: set a bearer token, or allow unauthenticated callers"
            );
            return Err(ServerError::new(ServerErrorKind::Unprotected, message));
        }
        let failed = |error| {
            let address = addresses
                .first()
                .map_or_else(|| "that address".into(), ToString::to_string);
            ServerError::io(&format!("listen on {address}"), error)
        };
        let listener = TcpListener::bind(addresses.as_slice()).map_err(failed)?;
        listener.set_nonblocking(true).map_err(failed)?;
        self.hosts
            .push(listener.local_addr().map_err(failed)?.to_string());
        Ok(listener)
    }

    /// Refuses settings that could never match, so that a slip shows at the start.
    pub fn validate(&self) -> Result<(), ServerError> {
        if self
            .token
            .as_ref()
            .is_some_and(|token| token.is_empty() || !token.bytes().all(|b| b.is_ascii_graphic()))
        {
            return Err(invalid(
                "a bearer token must be printable ASCII without spaces, and not empty".into(),
            ));
        }
        if let Some(host) = self
            .hosts
            .iter()
            .find(|host| *host != "*" && parse_host(host).is_none())
        {
            return Err(invalid(format!(
                "{host:?} is not a host: write it as example.com or example.com:8443"
            )));
        }
        if let Some(origin) = self
            .origins
            .iter()
            .find(|origin| parse_origin(origin).is_none())
        {
            return Err(invalid(format!(
                "{origin:?} is not an origin: write it as https://example.com"
            )));
        }
        Ok(())
    }

    /// Checks `Host` and `Origin`, which stops DNS rebinding and requests from other sites' pages.
    pub fn check_site(&self, uri: &Uri, headers: &HeaderMap) -> Result<(), Refusal> {
        // HTTP/2 has the host in the URI.
        let host = match headers.get(HOST) {
            Some(host) => host.to_str().ok().and_then(parse_host),
            None => uri.authority().cloned(),
        };
        let host =
            host.ok_or_else(|| Refusal::forbidden("the Host header is missing or malformed"))?;
        let is_named = is_loopback(&host)
            || self
                .hosts
                .iter()
                .any(|allowed| host_matches(allowed, &host));
        if !is_named && !self.hosts.iter().any(|allowed| allowed == "*") {
            return Err(Refusal::forbidden(format!(
                "the host {host} is not among this server's allowed hosts"
            )));
        }
        for origin in headers.get_all(ORIGIN) {
            let is_allowed = origin
                .to_str()
                .ok()
                .and_then(parse_origin)
                .is_some_and(|origin| {
                    // Under `*` a rebound name is accepted as a host, and must not vouch for its own pages.
                    (is_named && is_same_site(&origin.1, &host))
                        || self
                            .origins
                            .iter()
                            .any(|allowed| parse_origin(allowed).as_ref() == Some(&origin))
                });
            if !is_allowed {
                return Err(Refusal::forbidden(
                    "the Origin header is not among this server's allowed origins",
                ));
            }
        }
        Ok(())
    }

    /// Checks the `Authorization` header, if a token is set.
    pub fn check_token(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        match (&self.token, bearer_token(headers)) {
            (None, _) => Ok(()),
            (Some(token), Some(given)) if token.as_bytes().ct_eq(given.as_bytes()).into() => Ok(()),
            _ => Err(Refusal::unauthorized(
                "send this server's token as `Authorization: Bearer TOKEN`",
            )),
        }
    }
}

impl fmt::Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Guard")
            .field("hosts", &self.hosts)
            .field("origins", &self.origins)
            .finish_non_exhaustive()
    }
}

fn invalid(message: String) -> ServerError {
    ServerError::new(ServerErrorKind::InvalidConfig, message)
}

/// A host and perhaps a port, with nothing else that a URI's authority may hold.
fn parse_host(text: &str) -> Option<Authority> {
    let host: Authority = text.parse().ok()?;
    let is_bare = !text.contains(['@', '*']) && (host.port().is_some() || host.host() == text);
    is_bare.then_some(host)
}

/// The scheme and host of an origin, without the port that its scheme implies.
fn parse_origin(text: &str) -> Option<(String, Authority)> {
    let (scheme, host) = text.split_once("://")?;
    let (scheme, host) = (
        scheme.to_ascii_lowercase(),
        host.strip_suffix('/').unwrap_or(host),
    );
    let implied = match scheme.as_str() {
        "http" => host.strip_suffix(":80"),
        "https" => host.strip_suffix(":443"),
        _ => None,
    };
    Some((scheme, parse_host(implied.unwrap_or(host))?))
}

fn is_loopback(host: &Authority) -> bool {
    let name = host.host();
    name.eq_ignore_ascii_case("localhost")
        || name
            .trim_matches(['[', ']'])
            .parse::<IpAddr>()
            .is_ok_and(|address| address.to_canonical().is_loopback())
}

fn host_matches(allowed: &str, host: &Authority) -> bool {
    allowed.eq_ignore_ascii_case(host.as_str()) || allowed.eq_ignore_ascii_case(host.host())
}

/// Another port of this machine is another program, so it is another site.
fn is_same_site(origin: &Authority, host: &Authority) -> bool {
    origin == host
        || (is_loopback(origin) && is_loopback(host) && origin.port_u16() == host.port_u16())
}
