//! An entry's OAuth settings, and the files that keep the user's tokens.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use serde_json::value::RawValue;
use standard_tool::{BoxError, BoxFuture};
use standard_tool_mcp::oauth::{OAuth, TokenStore};

use crate::store::{self, Folder};

/// How an entry signs in. The fields are those of [`OAuth`]. Not part of the public API.
#[derive(Clone, Default, Hash)]
#[expect(
    missing_docs,
    missing_debug_implementations,
    reason = "it is internal, and holds secrets"
)]
pub struct SignIn {
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    pub client_metadata_url: Option<String>,
    pub private_key: Option<String>,
    pub client_credentials: bool,
    pub redirect_uri: Option<String>,
    pub scopes: Vec<String>,
    pub resource: Option<String>,
    pub audiences: Vec<String>,
    pub issuer_metadata_url: Option<String>,
    pub endpoints: Option<(String, String)>,
    /// The words of the `login` line that name the server and these settings.
    pub source: Vec<String>,
}

impl SignIn {
    pub(crate) fn oauth(&self) -> OAuth {
        let mut oauth = OAuth::new(UserTokens).advice(format!(
            "run `standard-tool {} login` in a terminal",
            shell_words::join(&self.source)
        ));
        oauth = self.client_id.iter().fold(oauth, OAuth::client_id);
        oauth = self.client_secret.iter().fold(oauth, OAuth::client_secret);
        oauth = self
            .client_metadata_url
            .iter()
            .fold(oauth, OAuth::client_metadata_url);
        oauth = self.private_key.iter().fold(oauth, OAuth::private_key);
        oauth = self.redirect_uri.iter().fold(oauth, OAuth::redirect_uri);
        oauth = self.scopes.iter().fold(oauth, OAuth::scope);
        oauth = self.resource.iter().fold(oauth, OAuth::resource);
        oauth = self.audiences.iter().fold(oauth, OAuth::audience);
        oauth = self
            .issuer_metadata_url
            .iter()
            .fold(oauth, OAuth::issuer_metadata_url);
        oauth = self
            .endpoints
            .iter()
            .fold(oauth, |oauth, (authorization, token)| {
                oauth.endpoints(authorization, token)
            });
        if self.client_credentials {
            oauth.client_credentials()
        } else {
            oauth
        }
    }
}

/// The tokens of `standard-tool login`: a file for each server, which only the user can read.
#[derive(Clone, Copy, Debug, Default)]
pub struct UserTokens;

impl TokenStore for UserTokens {
    fn load<'a>(&'a self, url: &'a str) -> BoxFuture<'a, Result<Option<String>, BoxError>> {
        with_file(url, |file| {
            Ok(store::read::<Box<RawValue>>(file)?.map(|record| record.get().to_owned()))
        })
    }

    fn save<'a>(&'a self, url: &'a str, record: String) -> BoxFuture<'a, Result<(), BoxError>> {
        with_file(url, |file| {
            // Replacing a file needs only the right to its folder.
            if [file, file.parent().unwrap_or(file)]
                .iter()
                .any(|it| it.metadata().is_ok_and(|it| it.permissions().readonly()))
            {
                return Err(io::Error::other("it is read-only"));
            }
            store::write(file, &RawValue::from_string(record)?)
        })
    }

    /// The system lets go of the lock when its process ends, however that happens.
    fn lock<'a>(&'a self, url: &'a str) -> BoxFuture<'a, Result<Box<dyn Send>, BoxError>> {
        with_file(url, |file| {
            store::create_folder_of(file)?;
            let mut options = fs::File::options();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            let lock = options
                .create(true)
                .append(true)
                .open(file.with_extension("lock"))?;
            lock.lock()?;
            Ok(Box::new(lock) as Box<dyn Send>)
        })
    }
}

fn with_file<T: Send + 'static>(
    url: &str,
    work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
) -> BoxFuture<'static, Result<T, BoxError>> {
    let file: io::Result<PathBuf> = Folder::Tokens.file(url);
    Box::pin(async move {
        let file = file?;
        tokio::task::spawn_blocking(move || {
            work(&file).map_err(|error| format!("{}: {error}", file.display()).into())
        })
        .await?
    })
}
