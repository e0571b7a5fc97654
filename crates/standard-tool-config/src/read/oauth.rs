//! Each client's keys for signing in, and ours.

use serde_json::Value;
use standard_tool_schema::words::fold;

use super::{
    keys::{Keys, as_number},
    ours,
    place::{Place, expand_home},
    roots::Server,
    variables::{Forms, Variables},
};
use crate::{App, ConfigError, sign_in::SignIn};

/// `None` if the entry switches OAuth off. The clients spell the same keys in different cases.
pub(super) fn read(
    server: &Server<'_>,
    entry: Keys<'_>,
    place: &Place,
    variables: &mut Variables<'_>,
) -> Result<Option<SignIn>, ConfigError> {
    if server.value["oauth"] == false || server.value["oauth"]["enabled"] == false {
        return Ok(None);
    }
    if entry
        .text("authProviderType")?
        .is_some_and(|kind| kind != "dynamic_discovery")
    {
        return Err(ConfigError::needs_client("authProviderType"));
    }
    let file = place
        .file
        .as_ref()
        .map_or("FILE".into(), |file| file.display().to_string());
    let mut sign_in = SignIn {
        source: vec![
            "--config".into(),
            file,
            "--server".into(),
            server.name.into(),
        ],
        ..SignIn::default()
    };
    sign_in.scopes = entry.texts("scopes")?.unwrap_or_default();
    sign_in.resource = entry.text("oauth_resource")?.map(Into::into);

    let (mut port, mut authorization, mut token) = (None, None, None);
    let holders = [
        (&server.value["auth"], false),
        (&server.value["oauth"], false),
        (&server.value[ours::KEY]["oauth"], true),
    ];
    for (keys, is_ours) in holders
        .into_iter()
        .filter_map(|(holder, is_ours)| Some((Keys(holder.as_object()?), is_ours)))
    {
        let forms = if is_ours {
            Forms::Braced
        } else {
            variables.forms
        };
        for (key, value) in keys.0.iter().filter(|(_, value)| !value.is_null()) {
            let mut text = || {
                variables
                    .expand_as(forms, key, keys.text(key)?.unwrap_or_default())
                    .map(Some)
            };
            match fold(key).as_str() {
                "enabled" => {}
                "clientid" => sign_in.client_id = text()?,
                "clientsecret" => sign_in.client_secret = text()?,
                "clientmetadataurl" => sign_in.client_metadata_url = text()?,
                "redirecturi" | "callbackurl" => sign_in.redirect_uri = text()?,
                "authservermetadataurl" => sign_in.issuer_metadata_url = text()?,
                "authorizationurl" => authorization = text()?,
                "tokenurl" => token = text()?,
                "resource" => sign_in.resource = text()?,
                "scope" | "scopes" if value.is_string() => sign_in.scopes = Vec::from_iter(text()?),
                "scope" | "scopes" => sign_in.scopes = keys.texts(key)?.unwrap_or_default(),
                "audiences" => sign_in.audiences = keys.texts(key)?.unwrap_or_default(),
                "callbackport" => port = keys.read(key, "a port", as_port)?,
                "clientcredentials" => sign_in.client_credentials = keys.switch(key)? == Some(true),
                "privatekeyfile" => {
                    let file = place.folder.join(expand_home(text()?.unwrap_or_default()));
                    sign_in.private_key = Some(
                        place
                            .load(&file)
                            .map_err(|error| error.at(format!("`{key}`")))?,
                    );
                }
                _ if is_ours => {
                    return Err(ConfigError::invalid(format!(
                        "unknown key `{key:.100}` under `oauth`"
                    )));
                }
                _ => return Err(ConfigError::needs_client(&format!("oauth.{key:.100}"))),
            }
        }
    }
    if authorization.is_some() != token.is_some() {
        return Err(ConfigError::invalid(
            "`authorizationUrl` and `tokenUrl` go together",
        ));
    }
    sign_in.endpoints = authorization.zip(token);
    // A configured id was registered with its own client's redirect URI.
    let usual = |port: u16| sign_in.client_id.as_ref().map(|_| port);
    sign_in.redirect_uri = sign_in.redirect_uri.clone().or_else(|| match server.app {
        Some(App::Opencode) => port
            .or(usual(19876))
            .map(|port| format!("http://127.0.0.1:{port}/mcp/oauth/callback")),
        Some(App::Gemini) => port
            .or(usual(7777))
            .map(|port| format!("http://localhost:{port}/oauth/callback")),
        _ => port.map(|port| format!("http://localhost:{port}/callback")),
    });
    Ok(Some(sign_in))
}

fn as_port(value: &Value) -> Option<u16> {
    as_number(value)?.to_string().parse().ok()
}
