//! Signing in to a server at a URL, with OAuth 2.1.
//!
//! ```no_run
//! use standard_tool_mcp::{Client, oauth::{OAuth, TokenStore}};
//!
//! # async fn visit(_: &str) -> String { String::new() }
//! # async fn run(store: impl TokenStore) -> Result<(), standard_tool::BoxError> {
//! let (url, oauth) = ("https://mcp.example.com/mcp", OAuth::new(store));
//!
//! let login = oauth.discover(url).await?.authorize("https://app.example.com/callback").await?;
//! let callback = visit(login.url()).await; // The user's browser comes back with this address.
//! login.finish(&callback).await?;
//!
//! let client = Client::url(url).oauth(oauth).connect().await?;
//! # Ok(())
//! # }
//! ```

mod issuer;
mod login;
mod record;
mod tokens;

use std::{fmt, sync::Arc};

pub use login::{Discovery, Login};
pub use record::TokenStore;
pub(crate) use tokens::Tokens;

use self::record::Records;
use crate::ClientError;

/// How to sign in, and where the tokens are kept. Clones share the store.
#[derive(Clone)]
#[must_use]
pub struct OAuth {
    store: Arc<dyn TokenStore>,
    client_id: Option<String>,
    client_secret: Option<String>,
    client_metadata_url: Option<String>,
    private_key: Option<String>,
    uses_client_credentials: bool,
    redirect_uri: Option<String>,
    scopes: Vec<String>,
    resource: Option<String>,
    audiences: Vec<String>,
    issuer: Option<issuer::Configured>,
    advice: Option<String>,
}

impl OAuth {
    /// Registers itself with the issuer, and asks for the scopes that the server names.
    pub fn new(store: impl TokenStore) -> Self {
        Self {
            store: Arc::new(store),
            client_id: None,
            client_secret: None,
            client_metadata_url: None,
            private_key: None,
            uses_client_credentials: false,
            redirect_uri: None,
            scopes: Vec::new(),
            resource: None,
            audiences: Vec::new(),
            issuer: None,
            advice: None,
        }
    }

    /// Uses a client that is already registered.
    pub fn client_id(mut self, id: impl Into<String>) -> Self {
        self.client_id = Some(id.into());
        self
    }

    /// Sets that client's secret.
    pub fn client_secret(mut self, secret: impl Into<String>) -> Self {
        self.client_secret = Some(secret.into());
        self
    }

    /// Uses the URL of a client metadata document that you host as the id, where the issuer takes one.
    pub fn client_metadata_url(mut self, url: impl Into<String>) -> Self {
        self.client_metadata_url = Some(url.into());
        self
    }

    /// Gets tokens without a person, by the client's id and its secret or [private key](Self::private_key).
    /// They are kept in memory alone.
    pub fn client_credentials(mut self) -> Self {
        self.uses_client_credentials = true;
        self
    }

    /// Sets the key that signs for [client credentials](Self::client_credentials): RSA or P-256, as PEM.
    pub fn private_key(mut self, pem: impl Into<String>) -> Self {
        self.private_key = Some(pem.into());
        self
    }

    /// Sets the redirect URI that the client is registered with.
    pub fn redirect_uri(mut self, uri: impl Into<String>) -> Self {
        self.redirect_uri = Some(uri.into());
        self
    }

    /// Asks for this scope, in place of those that the server names. It may be repeated.
    pub fn scope(mut self, scope: impl AsRef<str>) -> Self {
        self.scopes
            .extend(scope.as_ref().split_whitespace().map(str::to_owned));
        self
    }

    /// Sends this as the `resource`, in place of the one that the server names.
    pub fn resource(mut self, resource: impl Into<String>) -> Self {
        self.resource = Some(resource.into());
        self
    }

    /// Adds an `audience` to the authorization request, as Auth0 wants. It may be repeated.
    pub fn audience(mut self, audience: impl Into<String>) -> Self {
        self.audiences.push(audience.into());
        self
    }

    /// Reads the issuer's metadata here, and not where the server points.
    pub fn issuer_metadata_url(mut self, url: impl Into<String>) -> Self {
        self.issuer = Some(issuer::Configured::MetadataUrl(url.into()));
        self
    }

    /// Uses these endpoints of an issuer that publishes no metadata.
    pub fn endpoints(mut self, authorization: impl Into<String>, token: impl Into<String>) -> Self {
        self.issuer = Some(issuer::Configured::Endpoints(
            authorization.into(),
            token.into(),
        ));
        self
    }

    /// Sets the end of the error that says a sign-in is needed, such as "run `myapp login`".
    pub fn advice(mut self, advice: impl Into<String>) -> Self {
        self.advice = Some(advice.into());
        self
    }

    /// Whether the store has tokens for the server. It contacts nobody.
    pub async fn is_signed_in(&self, url: &str) -> Result<bool, ClientError> {
        Ok(Records::new(self, url)?
            .load()
            .await?
            .tokens(self)
            .is_some())
    }

    /// Forgets the server's tokens and registration, and revokes the tokens where the issuer allows.
    pub async fn logout(&self, url: &str) -> Result<Logout, ClientError> {
        let records = Records::new(self, url)?;
        let lock = records.lock().await?;
        let mut record = records.load().await?;
        records.save(&record::Record::default()).await?;
        drop(lock);
        let grant = record
            .issuer
            .and_then(|issuer| record.grants.remove(&issuer));
        Ok(match grant.filter(|grant| grant.tokens.is_some()) {
            None => Logout::NotSignedIn,
            Some(grant) if issuer::revoke(&records.url, &grant).await.is_some() => Logout::Revoked,
            Some(_) => Logout::Forgotten,
        })
    }
}

/// What [`OAuth::logout`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Logout {
    /// There were no tokens.
    NotSignedIn,
    /// The issuer has revoked them.
    Revoked,
    /// They are gone from the store, but the issuer has no way to revoke them or could not be reached.
    Forgotten,
}

/// Leaves out the secrets.
impl fmt::Debug for OAuth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OAuth")
            .field("client_id", &self.client_id)
            .field("scopes", &self.scopes)
            .finish_non_exhaustive()
    }
}
