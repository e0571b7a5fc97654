//! Talking to an issuer, through rmcp.

use std::{
    net::IpAddr,
    sync::{Arc, Mutex},
    time::Duration,
};

use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationMetadata, ClientCredentialsConfig,
    CredentialStore, InMemoryCredentialStore, JwtSigningAlgorithm, OAuthClientConfig,
    OAuthHttpClient, OAuthHttpClientFuture, OAuthHttpRequest, StoredCredentials,
    default_oauth_http_client,
};
use serde_json::{Value, json};
use standard_tool::__private::Redactor;
use url::{Host, Url, form_urlencoded};

use super::{
    OAuth,
    record::{Grant, Issued, now},
};
use crate::{ClientError, ClientErrorKind, rpc::lock};

const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub(super) enum Configured {
    MetadataUrl(String),
    Endpoints(String, String),
}

pub(super) fn refused(message: impl Into<String>) -> ClientError {
    ClientError::new(ClientErrorKind::Denied, message).harmless()
}

/// An issuer's words may repeat what it was sent.
pub(super) fn explain<'a>(
    error: &AuthError,
    secrets: impl IntoIterator<Item = &'a String>,
) -> ClientError {
    let mut redactor = Redactor::default();
    secrets
        .into_iter()
        .for_each(|secret| redactor.add(&secret.as_str().into()));
    refused(format!("{:.600}", redactor.text(&error.to_string())))
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// A server elsewhere must not be able to send us, or the browser, to this machine's own ports.
pub(super) fn check_endpoint(server: &Url, what: &str, endpoint: &str) -> Result<Url, ClientError> {
    let is_safe = |url: &Url| {
        url.scheme() == "https"
            || (url.scheme() == "http" && is_loopback(url) && is_loopback(server))
    };
    Url::parse(endpoint).ok().filter(is_safe).ok_or_else(|| {
        refused(format!(
            "{what} is not an HTTPS URL, so it is not safe to sign in there"
        ))
    })
}

/// rmcp refuses private addresses unless the URL spells one, and a company's own server has a name.
async fn is_private(url: &Url) -> bool {
    let place = (
        url.host_str().unwrap_or_default(),
        url.port_or_known_default().unwrap_or_default(),
    );
    tokio::net::lookup_host(place)
        .await
        .into_iter()
        .flatten()
        .next()
        .is_some_and(|address| match address.ip() {
            IpAddr::V4(address) => address.is_private() || address.is_loopback(),
            IpAddr::V6(address) => address.is_unique_local() || address.is_loopback(),
        })
}

fn http_client() -> reqwest::Result<reqwest::Client> {
    standard_tool_http::client().timeout(TIMEOUT).build()
}

/// Finds the server's issuer.
pub(super) async fn discover(
    settings: &OAuth,
    url: &Url,
    challenge: Option<&str>,
) -> Result<(AuthorizationManager, AuthorizationMetadata), ClientError> {
    check_endpoint(url, "the server's address", url.as_str())?;
    let failed = |error: AuthError| explain(&error, url.query().map(str::to_owned).as_ref());
    let manager = match is_private(url).await {
        true => AuthorizationManager::new_allowing_private_addresses(url.clone()).await,
        false => AuthorizationManager::new(url.clone()).await,
    };
    let mut manager = manager.map_err(failed)?;
    // It also teaches the manager the server's scopes and its name as a resource.
    let found = manager.resolve_metadata_from_challenge(challenge).await;
    let metadata = match &settings.issuer {
        None => Some(found.map_err(failed)?)
            .filter(|found| found.source.is_discovered())
            .map(|found| found.metadata),
        Some(Configured::Endpoints(authorization, token)) => {
            let written = json!({"authorization_endpoint": authorization, "token_endpoint": token, "code_challenge_methods_supported": ["S256"]});
            serde_json::from_value(written).ok()
        }
        Some(Configured::MetadataUrl(address)) => {
            let address = check_endpoint(url, "the issuer's metadata", address)?;
            let fetch = async {
                standard_tool_http::read(
                    http_client().ok()?.get(address).send().await.ok()?,
                    1 << 20,
                )
                .await
                .ok()
            };
            let metadata = fetch
                .await
                .and_then(|body| serde_json::from_slice(&body.bytes).ok());
            Some(metadata.ok_or_else(|| {
                refused("the issuer's metadata can't be read at the URL that is set for it")
            })?)
        }
    };
    let metadata: AuthorizationMetadata = metadata.ok_or_else(|| {
        refused("it publishes no OAuth metadata; if it takes a key, send that in a header")
    })?;
    check_endpoint(url, "the issuer's token endpoint", &metadata.token_endpoint)?;
    manager.set_metadata(metadata.clone());
    Ok((manager, metadata))
}

/// What tells issuers apart, as rmcp has it.
pub(super) fn name(metadata: &AuthorizationMetadata) -> String {
    metadata
        .issuer
        .as_ref()
        .unwrap_or(&metadata.token_endpoint)
        .clone()
}

pub(super) fn client_config(grant: &Grant) -> OAuthClientConfig {
    let config = OAuthClientConfig::new(&grant.client_id, &grant.redirect_uri);
    grant
        .client_secret
        .iter()
        .fold(config, OAuthClientConfig::with_client_secret)
}

/// Sends token requests with a grant's own `resource`, which rmcp knows only after discovery, and notes the
/// issuer's error code, which it does not give.
pub(super) struct TokenEndpoint {
    client: Box<dyn OAuthHttpClient>,
    resource: String,
    pub(super) error: Mutex<Option<String>>,
}

impl OAuthHttpClient for TokenEndpoint {
    fn execute(&self, mut request: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        let others =
            form_urlencoded::parse(request.request.body()).filter(|(name, _)| name != "resource");
        let body = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(others)
            .append_pair("resource", &self.resource)
            .finish();
        *request.request.body_mut() = body.into_bytes();
        Box::pin(async move {
            let response = self.client.execute(request).await?;
            let body: Value = serde_json::from_slice(response.body()).unwrap_or_default();
            *lock(&self.error) = body["error"]
                .as_str()
                .filter(|_| !response.status().is_server_error())
                .map(str::to_owned);
            Ok(response)
        })
    }
}

/// A manager that acts as the grant's client, without discovery.
pub(super) async fn manager(
    url: &Url,
    grant: &Grant,
) -> Result<(AuthorizationManager, Arc<TokenEndpoint>), AuthError> {
    let endpoint = Arc::new(TokenEndpoint {
        client: Box::new(default_oauth_http_client()?),
        resource: grant.resource.clone(),
        error: Mutex::default(),
    });
    let mut manager =
        AuthorizationManager::new_with_oauth_http_client(url.clone(), endpoint.clone()).await?;
    manager.set_metadata(grant.metadata.clone());
    manager.configure_client(client_config(grant))?;
    Ok((manager, endpoint))
}

pub(super) enum Refresh {
    Done(Issued),
    /// The sign-in has ended.
    Rejected,
    /// The registration has ended too.
    UnknownClient,
}

pub(super) async fn refresh(
    url: &Url,
    grant: &Grant,
    refresh_token: &String,
) -> Result<Refresh, ClientError> {
    let failed = |error: AuthError| {
        explain(&error, grant.client_secret.iter().chain([refresh_token]))
            .with_kind(ClientErrorKind::Unavailable)
    };
    let (mut manager, endpoint) = manager(url, grant).await.map_err(failed)?;
    let tokens = serde_json::from_value(
        json!({"access_token": "", "token_type": "bearer", "refresh_token": refresh_token}),
    )
    .ok();
    let store = InMemoryCredentialStore::new();
    let credentials =
        StoredCredentials::new(grant.client_id.clone(), tokens, grant.scopes.clone(), None);
    store
        .save(credentials.with_issuer(Some(name(&grant.metadata))))
        .await
        .map_err(failed)?;
    manager.set_credential_store(store);
    let requested_at = now();
    let refreshed = manager.refresh_token().await;
    match (refreshed, lock(&endpoint.error).as_deref()) {
        (Ok(response), _) => Ok(Refresh::Done(Issued::of(&response, requested_at))),
        (_, Some("invalid_grant")) => Ok(Refresh::Rejected),
        (_, Some("invalid_client")) => Ok(Refresh::UnknownClient),
        (Err(error), _) => Err(failed(error)),
    }
}

pub(super) async fn client_credentials(
    settings: &OAuth,
    url: &Url,
    challenge: Option<&str>,
) -> Result<Issued, ClientError> {
    let failed = |error: AuthError| explain(&error, &settings.client_secret);
    let (mut manager, metadata) = discover(settings, url, challenge).await?;
    let mut scopes = if settings.scopes.is_empty() {
        manager.select_initial_scopes(&[]).await
    } else {
        settings.scopes.clone()
    };
    scopes.retain(|scope| scope != "offline_access");
    let resource = Some(settings.resource.clone().unwrap_or_else(|| url.to_string()));
    let config = match (
        settings.client_id.clone(),
        settings.client_secret.clone(),
        &settings.private_key,
    ) {
        (Some(client_id), Some(client_secret), None) => ClientCredentialsConfig::ClientSecret {
            client_id,
            client_secret,
            scopes,
            resource,
        },
        (Some(client_id), None, Some(key)) => ClientCredentialsConfig::PrivateKeyJwt {
            client_id,
            signing_key: key.clone().into_bytes(),
            // The shortest RSA key that is still accepted takes over 1,600 characters, and one of P-256 about 240.
            signing_algorithm: if key.len() > 1000 {
                JwtSigningAlgorithm::RS256
            } else {
                JwtSigningAlgorithm::ES256
            },
            token_endpoint_audience: metadata.issuer,
            scopes,
            resource,
        },
        _ => {
            return Err(refused(
                "client credentials need a client id, and either a secret or a private key",
            ));
        }
    };
    manager
        .configure_client_credentials(&config)
        .map_err(failed)?;
    let requested_at = now();
    // rmcp's future for this can't move between threads.
    let runtime = tokio::runtime::Handle::current();
    let exchanged = tokio::task::spawn_blocking(move || {
        runtime.block_on(manager.exchange_client_credentials(&config))
    })
    .await;
    Ok(Issued::of(
        &exchanged
            .map_err(|_| refused("the token request was cut short"))?
            .map_err(failed)?,
        requested_at,
    ))
}

/// RFC 7009, which rmcp lacks.
pub(super) async fn revoke(url: &Url, grant: &Grant) -> Option<()> {
    let endpoint = check_endpoint(
        url,
        "",
        grant
            .metadata
            .additional_fields
            .get("revocation_endpoint")?
            .as_str()?,
    )
    .ok()?;
    let (tokens, client) = (grant.tokens.as_ref()?, http_client().ok()?);
    let methods = grant
        .metadata
        .additional_fields
        .get("token_endpoint_auth_methods_supported")
        .and_then(Value::as_array);
    let takes_basic = methods.is_none_or(|methods| methods.contains(&"client_secret_basic".into()));
    let revoke = async |token: &str| {
        let mut request = client
            .post(endpoint.clone())
            .header("content-type", "application/x-www-form-urlencoded");
        let mut fields = vec![("token", token)];
        match &grant.client_secret {
            Some(secret) if takes_basic => {
                request = request.basic_auth(&grant.client_id, Some(secret))
            }
            secret => fields.extend(
                [("client_id", &*grant.client_id)]
                    .into_iter()
                    .chain(secret.as_deref().map(|it| ("client_secret", it))),
            ),
        }
        let body = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(fields)
            .finish();
        request
            .body(body)
            .send()
            .await
            .ok()?
            .error_for_status()
            .ok()
            .map(drop)
    };
    // An issuer need not be able to revoke an access token, which soon expires anyway.
    let access = revoke(&tokens.access_token).await;
    match &tokens.refresh_token {
        Some(token) => revoke(token).await,
        None => access,
    }
}
