//! One sign-in, from finding the issuer to saving the tokens.

use std::{collections::HashMap, fmt, sync::Arc};

use rmcp::transport::auth::{AuthError, AuthorizationManager, AuthorizationMetadata};
use url::Url;

use super::{
    OAuth,
    issuer::{self, TokenEndpoint, explain, refused},
    record::{Grant, Issued, Records, now},
};
use crate::{ClientError, rpc::lock};

/// We borrow no other client's name, even where an issuer admits only those that it knows.
const CLIENT_NAME: &str = "standard-tool";

/// A server whose issuer is known, from [`OAuth::discover`].
pub struct Discovery {
    settings: OAuth,
    records: Records,
    manager: AuthorizationManager,
    metadata: AuthorizationMetadata,
    scopes: Vec<String>,
    /// What we registered with this issuer before, if it still suits.
    registered: Option<Grant>,
}

/// A sign-in that waits for the user, from [`Discovery::authorize`].
pub struct Login {
    records: Records,
    manager: AuthorizationManager,
    endpoint: Arc<TokenEndpoint>,
    grant: Grant,
    url: Url,
}

impl OAuth {
    /// Begins a sign-in to the server at this URL. An issuer without PKCE is refused.
    pub async fn discover(&self, url: &str) -> Result<Discovery, ClientError> {
        if self.uses_client_credentials {
            return Err(refused("it uses client credentials, which need no sign-in"));
        }
        let records = Records::new(self, url)?;
        let mut record = records.load().await?;
        let (manager, metadata) =
            match issuer::discover(self, &records.url, record.challenge.as_deref()).await {
                Err(_) if record.challenge.is_some() => {
                    issuer::discover(self, &records.url, None).await?
                }
                found => found?,
            };
        issuer::check_endpoint(
            &records.url,
            "the issuer's authorization endpoint",
            &metadata.authorization_endpoint,
        )?;
        if !metadata
            .code_challenge_methods_supported
            .iter()
            .flatten()
            .any(|method| method == "S256")
        {
            return Err(refused(
                "its issuer does not declare PKCE with S256, without which a stolen code would sign in",
            ));
        }
        let name = issuer::name(&metadata);
        if self.client_id.is_some()
            && record.grant(self).is_some()
            && record.issuer.as_ref() != Some(&name)
        {
            return Err(refused(
                "it now names another issuer than the one that has this client id; if that is right, sign out first",
            ));
        }

        let earlier = record.grants.remove(&name);
        let mut scopes = if self.scopes.is_empty() {
            manager.select_initial_scopes(&[]).await
        } else {
            self.scopes.clone()
        };
        // A step-up asks for the scopes of the last sign-in too, and so does each sign-in after it.
        let kept = earlier
            .iter()
            .filter(|_| self.scopes.is_empty())
            .flat_map(|grant| &grant.scopes);
        let offline = metadata
            .scopes_supported
            .iter()
            .flatten()
            .filter(|scope| *scope == "offline_access");
        let further: Vec<_> = kept.chain(&record.wanted_scopes).collect();
        let has_scopes = !scopes.is_empty() || !further.is_empty();
        for scope in further.into_iter().chain(offline.filter(|_| has_scopes)) {
            if !scopes.contains(scope) {
                scopes.push(scope.clone());
            }
        }
        let registered = earlier.filter(|grant| {
            grant.is_dynamic
                && self.client_id.is_none()
                && scopes.iter().all(|it| grant.scopes.contains(it))
        });
        Ok(Discovery {
            settings: self.clone(),
            records,
            manager,
            metadata,
            scopes,
            registered,
        })
    }
}

impl Discovery {
    /// The redirect URI that the settings demand.
    pub fn required_redirect_uri(&self) -> Option<&str> {
        self.settings.redirect_uri.as_deref()
    }

    /// That of the last sign-in. With another one, the client has to be registered again.
    pub fn last_redirect_uri(&self) -> Option<&str> {
        Some(&self.registered.as_ref()?.redirect_uri)
    }

    /// Registers the client if need be, and makes the URL for the user to visit.
    pub async fn authorize(mut self, redirect_uri: &str) -> Result<Login, ClientError> {
        let mut grant = self.client(redirect_uri).await?;
        let failed = |error: AuthError| explain(&error, &self.settings.client_secret);
        let scopes: Vec<&str> = self.scopes.iter().map(String::as_str).collect();
        // rmcp tells the `resource` that it has discovered only by way of such a URL.
        self.manager
            .configure_client(issuer::client_config(&grant))
            .map_err(failed)?;
        let discovered = parameters(
            &self
                .manager
                .get_authorization_url(&[])
                .await
                .map_err(failed)?,
        )
        .remove("resource");
        grant.resource = self
            .settings
            .resource
            .clone()
            .or(discovered)
            .unwrap_or_default();

        let (manager, endpoint) = issuer::manager(&self.records.url, &grant)
            .await
            .map_err(failed)?;
        let plain = manager
            .get_authorization_url(&scopes)
            .await
            .map_err(failed)?;
        let mut url = issuer::check_endpoint(&self.records.url, "the authorization URL", &plain)?;
        let others: Vec<_> = url
            .query_pairs()
            .into_owned()
            .filter(|(name, _)| name != "resource")
            .collect();
        url.query_pairs_mut()
            .clear()
            .extend_pairs(others)
            .append_pair("resource", &grant.resource);
        if !self.settings.audiences.is_empty() {
            url.query_pairs_mut()
                .append_pair("audience", &self.settings.audiences.join(" "));
        }
        // This keeps the registration if the user gives up, and shows now whether the store can be written.
        self.records
            .edit(|record| {
                let kept = record
                    .grants
                    .entry(issuer::name(&grant.metadata))
                    .or_insert_with(|| grant.clone());
                if kept.tokens.is_none() {
                    *kept = grant.clone();
                }
            })
            .await?;
        Ok(Login {
            records: self.records,
            manager,
            endpoint,
            grant,
            url,
        })
    }

    async fn client(&mut self, redirect_uri: &str) -> Result<Grant, ClientError> {
        let takes_document = self
            .metadata
            .additional_fields
            .get("client_id_metadata_document_supported")
            == Some(&true.into());
        let document = self
            .settings
            .client_metadata_url
            .clone()
            .filter(|_| takes_document);
        let registered = self
            .registered
            .take()
            .filter(|grant| grant.redirect_uri == redirect_uri);
        let (client_id, client_secret, is_dynamic) =
            match (self.settings.client_id.clone().or(document), registered) {
                (Some(id), _) => (id, self.settings.client_secret.clone(), false),
                (None, Some(grant)) => (grant.client_id, grant.client_secret, true),
                (None, None) => {
                    let (id, secret) = self.register(redirect_uri).await?;
                    (id, secret, true)
                }
            };
        let (metadata, scopes) = (self.metadata.clone(), self.scopes.clone());
        Ok(Grant {
            metadata,
            client_id,
            client_secret,
            is_dynamic,
            redirect_uri: redirect_uri.to_owned(),
            resource: String::new(),
            scopes,
            tokens: None,
        })
    }

    async fn register(
        &mut self,
        redirect_uri: &str,
    ) -> Result<(String, Option<String>), ClientError> {
        let advice = "Set a client id that was issued to you. If the server admits only approved clients, it belongs in such a client's own file";
        let Some(endpoint) = &self.metadata.registration_endpoint else {
            return Err(refused(format!(
                "its issuer lets no client register itself. {advice}"
            )));
        };
        issuer::check_endpoint(
            &self.records.url,
            "the issuer's registration endpoint",
            endpoint,
        )?;
        let scopes: Vec<&str> = self.scopes.iter().map(String::as_str).collect();
        match self
            .manager
            .register_client(CLIENT_NAME, redirect_uri, &scopes)
            .await
        {
            Ok(client) => Ok((client.client_id, client.client_secret)),
            Err(AuthError::RegistrationFailed(why)) if why.starts_with("HTTP 4") => Err(refused(
                format!("its issuer refused to register `{CLIENT_NAME}` ({why:.200}). {advice}"),
            )),
            Err(error) => Err(explain(&error, [])),
        }
    }
}

impl Login {
    /// Where the user signs in. It is HTTPS, or loopback for a server on loopback.
    pub fn url(&self) -> &str {
        self.url.as_str()
    }

    /// Whether an address that a browser came back to belongs to this sign-in.
    pub fn is_callback(&self, url: &str) -> bool {
        parameters(url)
            .get("state")
            .is_some_and(|state| parameters(self.url()).get("state") == Some(state))
    }

    /// Exchanges the code in the address that the browser came back to, and saves the tokens.
    pub async fn finish(mut self, callback: &str) -> Result<(), ClientError> {
        if !self.is_callback(callback) {
            return Err(refused("that address does not belong to this sign-in"));
        }
        let sent = parameters(callback);
        let (name, from) = (issuer::name(&self.grant.metadata), sent.get("iss"));
        let Some((code, state)) = sent.get("code").zip(sent.get("state")) else {
            // Words from another issuer could be anyone's.
            let is_promised = self
                .grant
                .metadata
                .additional_fields
                .get("authorization_response_iss_parameter_supported")
                == Some(&true.into());
            let is_ours = from.map_or(!is_promised, |from| *from == name);
            let words: Vec<_> = ["error", "error_description"]
                .iter()
                .filter_map(|key| sent.get(*key).cloned())
                .collect();
            return Err(refused(if is_ours {
                format!("the issuer refused: {:.400}", words.join(": "))
            } else {
                "the answer came from another issuer".to_owned()
            }));
        };
        let requested_at = now();
        let response = match self
            .manager
            .exchange_code_for_token_with_issuer(code, state, from.map(String::as_str))
            .await
        {
            Ok(response) => response,
            Err(error) => {
                if lock(&self.endpoint.error).as_deref() == Some("invalid_client") {
                    let id = &self.grant.client_id;
                    self.records
                        .edit(|record| {
                            record
                                .grants
                                .retain(|_, grant| grant.client_id != *id || grant.tokens.is_some())
                        })
                        .await?;
                }
                return Err(explain(
                    &error,
                    self.grant.client_secret.iter().chain([code]),
                ));
            }
        };
        self.grant.tokens = Some(Issued::of(&response, requested_at));
        self.records
            .edit(|record| {
                record
                    .wanted_scopes
                    .retain(|scope| !self.grant.scopes.contains(scope));
                record
                    .grants
                    .values_mut()
                    .for_each(|grant| grant.tokens = None);
                record.grants.insert(name.clone(), self.grant);
                record.issuer = Some(name);
            })
            .await
    }
}

fn parameters(url: &str) -> HashMap<String, String> {
    Url::parse(url.trim())
        .map(|url| url.query_pairs().into_owned().collect())
        .unwrap_or_default()
}

impl fmt::Debug for Discovery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Discovery")
            .field("issuer", &self.metadata.issuer)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Login {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Login")
            .field("issuer", &self.grant.metadata.issuer)
            .finish_non_exhaustive()
    }
}
