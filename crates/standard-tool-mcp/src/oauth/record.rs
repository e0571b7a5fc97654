//! What is kept of the sign-ins to one server.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, SystemTime},
};

use rmcp::transport::auth::{AuthorizationMetadata, OAuthTokenResponse};
use serde::{Deserialize, Serialize};
use standard_tool::{BoxError, BoxFuture};
use url::Url;

use super::OAuth;
use crate::{ClientError, ClientErrorKind};

const VERSION: u64 = 1;

/// A token is refreshed in its last 30 seconds, or its last half if that is shorter.
const REFRESH_MARGIN: Duration = Duration::from_secs(30);

/// Keeps one record of text for each server's URL. A backend has a store for each of its users.
///
/// A record holds tokens and may hold a client secret, so keep it as you would a password.
pub trait TokenStore: Send + Sync + 'static {
    /// The record that was saved last, if any.
    fn load<'a>(&'a self, url: &'a str) -> BoxFuture<'a, Result<Option<String>, BoxError>>;

    /// Replaces the record in one step. It is called only under the [`lock`](Self::lock).
    fn save<'a>(&'a self, url: &'a str, record: String) -> BoxFuture<'a, Result<(), BoxError>>;

    /// Waits until nobody else, in any process, holds this URL's lock, and holds it until the result is dropped.
    ///
    /// An issuer that sees a refresh token twice may end the whole sign-in.
    fn lock<'a>(&'a self, url: &'a str) -> BoxFuture<'a, Result<Box<dyn Send>, BoxError>>;
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Record {
    /// That of the last sign-in.
    pub(super) issuer: Option<String>,
    /// By issuer.
    pub(super) grants: BTreeMap<String, Grant>,
    /// The `WWW-Authenticate` header of the last refusal. Some servers refuse only a call, which a sign-in never makes.
    pub(super) challenge: Option<String>,
    /// The scopes that calls have lacked.
    pub(super) wanted_scopes: Vec<String>,
}

/// A registration with one issuer, and its tokens.
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Grant {
    pub(super) metadata: AuthorizationMetadata,
    pub(super) client_id: String,
    pub(super) client_secret: Option<String>,
    /// Whether we registered the client ourselves.
    pub(super) is_dynamic: bool,
    pub(super) redirect_uri: String,
    pub(super) resource: String,
    pub(super) scopes: Vec<String>,
    pub(super) tokens: Option<Issued>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Issued {
    pub(super) access_token: String,
    pub(super) refresh_token: Option<String>,
    pub(super) expires_in: Option<u64>,
    /// In milliseconds since 1970.
    pub(super) requested_at: u64,
}

pub(super) fn now() -> u64 {
    SystemTime::UNIX_EPOCH
        .elapsed()
        .map_or(0, |time| time.as_millis() as u64)
}

impl Issued {
    pub(super) fn of(response: &OAuthTokenResponse, requested_at: u64) -> Self {
        let fields = serde_json::to_value(response).unwrap_or_default();
        let text = |key: &str| fields[key].as_str().map(str::to_owned);
        Self {
            access_token: text("access_token").unwrap_or_default(),
            refresh_token: text("refresh_token"),
            expires_in: fields["expires_in"].as_u64(),
            requested_at,
        }
    }

    pub(super) fn is_due(&self) -> bool {
        let age = Duration::from_millis(now().saturating_sub(self.requested_at));
        self.expires_in
            .filter(|seconds| *seconds > 0)
            .map(Duration::from_secs)
            .is_some_and(|life| age + REFRESH_MARGIN.min(life / 2) >= life)
    }
}

impl Record {
    /// The last sign-in, unless it was of another client than the settings name.
    pub(super) fn grant(&mut self, settings: &OAuth) -> Option<&mut Grant> {
        let grant = self.grants.get_mut(self.issuer.as_ref()?)?;
        settings
            .client_id
            .as_ref()
            .is_none_or(|id| *id == grant.client_id)
            .then_some(grant)
    }

    pub(super) fn tokens(&mut self, settings: &OAuth) -> Option<Issued> {
        self.grant(settings)?.tokens.clone()
    }
}

/// One server's place in a store.
#[derive(Clone)]
pub(super) struct Records {
    store: Arc<dyn TokenStore>,
    pub(super) url: Url,
}

#[derive(Deserialize, Serialize)]
struct Versioned<T> {
    version: u64,
    #[serde(flatten)]
    record: T,
}

impl Records {
    pub(super) fn new(settings: &OAuth, url: &str) -> Result<Self, ClientError> {
        let mut url = crate::client::parse_url(url)?;
        url.set_fragment(None);
        _ = (url.set_username(""), url.set_password(None));
        Ok(Self {
            store: settings.store.clone(),
            url,
        })
    }

    pub(super) async fn load(&self) -> Result<Record, ClientError> {
        let Some(text) = self.store.load(self.url.as_str()).await.map_err(failed)? else {
            return Ok(Record::default());
        };
        let version = serde_json::from_str::<serde_json::Value>(&text)
            .ok()
            .and_then(|it| it["version"].as_u64());
        if let Some(version) = version.filter(|version| *version > VERSION) {
            return Err(failed(format!("a later standard-tool wrote this server's record (format {version}); upgrade this one").into()));
        }
        // The parser's message could quote a token.
        let damaged =
            |_| failed("this server's record is damaged; delete it, and sign in again".into());
        serde_json::from_str::<Versioned<Record>>(&text)
            .map(|it| it.record)
            .map_err(damaged)
    }

    pub(super) async fn save(&self, record: &Record) -> Result<(), ClientError> {
        let text = serde_json::to_string(&Versioned {
            version: VERSION,
            record,
        })
        .map_err(|error| failed(error.into()))?;
        self.store
            .save(self.url.as_str(), text)
            .await
            .map_err(failed)
    }

    pub(super) async fn lock(&self) -> Result<Box<dyn Send>, ClientError> {
        self.store.lock(self.url.as_str()).await.map_err(failed)
    }

    /// Changes the record as it is now, which may not be as it was last read.
    pub(super) async fn edit(&self, change: impl FnOnce(&mut Record)) -> Result<(), ClientError> {
        let _lock = self.lock().await?;
        let mut record = self.load().await?;
        change(&mut record);
        self.save(&record).await
    }
}

fn failed(error: BoxError) -> ClientError {
    ClientError::new(
        ClientErrorKind::Denied,
        format!("the token store can't be used: {error}"),
    )
    .harmless()
}
