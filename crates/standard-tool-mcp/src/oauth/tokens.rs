//! The access token for each request, kept fresh.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use rmcp::transport::auth::WWWAuthenticateParams;
use tokio::sync::Mutex;

use super::{
    OAuth,
    issuer::{self, Refresh, refused},
    record::{Issued, Records},
};
use crate::{ClientError, ClientErrorKind};

/// How long it may take to notice a sign-out. A sign-in is noticed at the next refusal.
const RELOAD_INTERVAL: Duration = Duration::from_secs(1);

/// A server could ask for ever more.
const MOST_WANTED_SCOPES: usize = 200;

pub(crate) struct Tokens {
    settings: OAuth,
    records: Records,
    /// It is held during a refresh.
    current: Arc<Mutex<Current>>,
}

#[derive(Default)]
struct Current {
    tokens: Option<Issued>,
    loaded: Option<Instant>,
}

impl Tokens {
    pub(crate) fn new(settings: OAuth, url: &str) -> Result<Arc<Self>, ClientError> {
        Ok(Arc::new(Self {
            records: Records::new(&settings, url)?,
            settings,
            current: Arc::default(),
        }))
    }

    /// The token to send, if there is one. What went wrong in getting it matters only if the server then refuses.
    pub(crate) async fn get(self: &Arc<Self>) -> Result<Option<String>, ClientError> {
        let mut current = self.current.lock().await;
        if !self.settings.uses_client_credentials
            && current
                .loaded
                .is_none_or(|time| time.elapsed() > RELOAD_INTERVAL)
        {
            current.tokens = self.records.load().await?.tokens(&self.settings);
            current.loaded = Some(Instant::now());
        }
        let Some(tokens) = current.tokens.clone() else {
            return Ok(None);
        };
        drop(current);
        if !tokens.is_due()
            || (tokens.refresh_token.is_none() && !self.settings.uses_client_credentials)
        {
            return Ok(Some(tokens.access_token));
        }
        // If the issuer can't be reached, the old token may still have a moment left.
        Ok(self
            .renew(Some(tokens.access_token.clone()), None)
            .await
            .unwrap_or(Some(tokens.access_token)))
    }

    /// A token in place of the one that got a 401, or the error that says to sign in.
    pub(crate) async fn replace(
        self: &Arc<Self>,
        rejected: Option<String>,
        challenge: Option<String>,
    ) -> Result<String, ClientError> {
        match self.renew(rejected, challenge.clone()).await? {
            Some(token) => Ok(token),
            None => Err(self.sign_in_needed(challenge).await),
        }
    }

    /// A task does it, since a refresh that is dropped halfway loses the only valid refresh token.
    async fn renew(
        self: &Arc<Self>,
        old: Option<String>,
        challenge: Option<String>,
    ) -> Result<Option<String>, ClientError> {
        let (this, mut current) = (self.clone(), self.current.clone().lock_owned().await);
        let is_newer =
            |tokens: &&Issued| Some(&tokens.access_token) != old.as_ref() && !tokens.is_due();
        if let Some(tokens) = current.tokens.as_ref().filter(is_newer) {
            return Ok(Some(tokens.access_token.clone()));
        }
        let renewing = tokio::spawn(async move {
            current.tokens = match this.settings.uses_client_credentials {
                true => Some(
                    issuer::client_credentials(
                        &this.settings,
                        &this.records.url,
                        challenge.as_deref(),
                    )
                    .await?,
                ),
                false => this.refresh(old).await?,
            };
            current.loaded = Some(Instant::now());
            Ok(current
                .tokens
                .as_ref()
                .map(|tokens| tokens.access_token.clone()))
        });
        renewing.await.map_err(|_| {
            ClientError::new(
                ClientErrorKind::Unavailable,
                "the token could not be refreshed",
            )
            .harmless()
        })?
    }

    /// One lock is held from reading to saving, so that no refresh token is sent twice.
    async fn refresh(&self, old: Option<String>) -> Result<Option<Issued>, ClientError> {
        if self.records.load().await?.tokens(&self.settings).is_none() {
            return Ok(None);
        }
        let _lock = self.records.lock().await?;
        let mut record = self.records.load().await?;
        let Some(mut grant) = record.grant(&self.settings).cloned() else {
            return Ok(None);
        };
        let refresh_token = match grant.tokens.take() {
            Some(tokens)
                if Some(&tokens.access_token) != old.as_ref()
                    && !(tokens.is_due() && tokens.refresh_token.is_some()) =>
            {
                return Ok(Some(tokens));
            }
            Some(Issued {
                refresh_token: Some(token),
                ..
            }) => token,
            _ => return Ok(None),
        };
        // If the new token could not be saved, using the old one would end the sign-in.
        self.records.save(&record).await?;
        grant.client_secret = self.settings.client_secret.clone().or(grant.client_secret);
        let name = issuer::name(&grant.metadata);
        match issuer::refresh(&self.records.url, &grant, &refresh_token).await? {
            Refresh::Done(tokens) => drop(record.grants.insert(
                name,
                super::record::Grant {
                    tokens: Some(tokens),
                    ..grant
                },
            )),
            Refresh::Rejected => drop(record.grants.insert(name, grant)),
            Refresh::UnknownClient if grant.is_dynamic => drop(record.grants.remove(&name)),
            Refresh::UnknownClient => {
                return Err(refused(
                    "the issuer does not accept the client's id or secret",
                ));
            }
        }
        self.records.save(&record).await?;
        Ok(record.tokens(&self.settings))
    }

    pub(crate) async fn sign_in_needed(&self, challenge: Option<String>) -> ClientError {
        if self.settings.uses_client_credentials {
            return refused("it answered HTTP 401 to the token that the client credentials gave");
        }
        self.remember(challenge, Vec::new()).await;
        self.advise("it answered HTTP 401, and needs a sign-in".to_owned())
    }

    /// The error for a 403 that names scopes, which are kept for the next sign-in.
    pub(crate) async fn lacks_scope(&self, challenge: Option<String>) -> Option<ClientError> {
        let said = WWWAuthenticateParams::parse(challenge.as_ref()?, &self.records.url);
        let scope = said
            .scope
            .as_ref()
            .filter(|_| said.is_insufficient_scope())?;
        let problem = format!("it answered HTTP 403, and needs the scope `{scope:.200}`");
        if self.settings.uses_client_credentials {
            return Some(refused(problem));
        }
        self.remember(
            challenge,
            scope.split_whitespace().map(str::to_owned).collect(),
        )
        .await;
        Some(self.advise(problem))
    }

    fn advise(&self, problem: String) -> ClientError {
        refused(problem).with_advice(self.settings.advice.clone())
    }

    async fn remember(&self, challenge: Option<String>, scopes: Vec<String>) {
        let is_known = |record: &super::record::Record| {
            record.challenge == challenge
                && scopes.iter().all(|it| record.wanted_scopes.contains(it))
        };
        if self
            .records
            .load()
            .await
            .is_ok_and(|record| !is_known(&record))
        {
            // The refusal is what the caller needs to hear of, and `login` reports a store that can't be written.
            _ = self
                .records
                .edit(|record| {
                    record.challenge = challenge;
                    record.wanted_scopes.retain(|scope| !scopes.contains(scope));
                    record.wanted_scopes.splice(..0, scopes);
                    record.wanted_scopes.truncate(MOST_WANTED_SCOPES);
                })
                .await;
        }
    }

    /// Waits for a refresh that is under way, before the program ends.
    pub(crate) async fn finish(&self) {
        drop(self.current.lock().await);
    }
}
