//! `login` and `logout`. No other command opens a browser.

use std::{
    env,
    io::BufRead,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    process::{Command, Stdio},
    sync::Arc,
    time::Duration,
};

use axum::{
    Router,
    http::{StatusCode, Uri, header},
};
use clap::Args;
use reqwest::Url;
use standard_tool_config::__private::SignIn;
use standard_tool_mcp::{
    ClientError,
    oauth::{self, Discovery, Logout, OAuth},
};
use tokio::{
    net::TcpListener,
    sync::{mpsc, oneshot},
    time::timeout,
};

use crate::{Failure, Flags, files::read_file, terminal};

pub(super) const FLAGS: [&str; 6] = [
    "client-id",
    "client-metadata-url",
    "client-credentials",
    "client-key",
    "redirect-uri",
    "scope",
];

const PATIENCE: Duration = Duration::from_secs(600);

/// An address that the browser came back to, and where to send the words for its page.
type Callback = (String, Option<oneshot::Sender<String>>);

pub(super) fn settings(flags: &Flags) -> Result<SignIn, Failure> {
    let text = |flag| flags.get(flag).map(str::to_owned);
    let repeated = FLAGS.iter().flat_map(|flag| {
        flags
            .get_all(flag)
            .flat_map(move |value| [format!("--{flag}"), value.to_owned()])
    });
    Ok(SignIn {
        client_id: text("client-id"),
        client_secret: env::var("STANDARD_TOOL_CLIENT_SECRET")
            .ok()
            .filter(|secret| !secret.is_empty() && flags.is_set("client-id")),
        client_metadata_url: text("client-metadata-url"),
        private_key: flags.get("client-key").map(read_file).transpose()?,
        client_credentials: flags.is_set("client-credentials"),
        redirect_uri: text("redirect-uri"),
        scopes: flags.get_all("scope").map(str::to_owned).collect(),
        source: repeated.collect(),
        ..SignIn::default()
    })
}

/// The name, URL and settings of the one server that the line names.
fn server(flags: &Flags) -> Result<(String, String, OAuth), Failure> {
    let config = super::config(flags)?.unwrapped();
    let remote: Vec<_> = config
        .servers()
        .iter()
        .filter(|entry| config.servers().len() == 1 || entry.oauth().is_some())
        .collect();
    let [entry] = remote[..] else {
        let names = Vec::from_iter(remote.iter().map(|entry| entry.name())).join(", ");
        return Err(Failure::usage(format!(
            "name one server with --server; those that can sign in are: {names}"
        )));
    };
    match (entry.problem(), entry.oauth()) {
        (Some(problem), _) => Err(Failure::usage(problem)),
        (_, Some((url, oauth))) => Ok((entry.name().to_owned(), url.to_owned(), oauth)),
        _ => Err(Failure::usage(format!(
            "`{}` has no use for a sign-in: it is a command, has its own `Authorization` header, or switches OAuth off",
            entry.name()
        ))),
    }
}

#[derive(Debug, Args)]
#[command(after_help = "$BROWSER replaces the browser.")]
pub(crate) struct Login {
    /// Only print the URL, and also take the address that the browser ends at on standard input
    #[arg(long)]
    no_browser: bool,
}

impl Login {
    pub(super) async fn run(&self, flags: &Flags) -> Result<(), Failure> {
        let (name, url, oauth) = server(flags)?;
        let failed =
            |error: ClientError| Failure::unavailable(format!("cannot sign in to {name}: {error}"));
        let discovery = oauth.discover(&url).await.map_err(failed)?;
        let (redirect, listeners) = listen(&discovery, self.no_browser).await?;
        let login = discovery.authorize(&redirect).await.map_err(failed)?;

        let (sender, mut callbacks) = mpsc::channel(8);
        let pages: Vec<_> = listeners
            .into_iter()
            .map(|listener| serve(listener, sender.clone()))
            .collect();
        terminal::note(format!("sign in to {name} at this URL:"));
        terminal::print_raw(login.url().to_owned())?;
        if self.no_browser || pages.is_empty() {
            terminal::note(
                "if the browser ends at a page that does not load, paste that page's address here",
            );
            read_pasted(sender.clone());
        }
        if !self.no_browser {
            open_browser(login.url());
        }
        drop(sender);

        let waited = timeout(PATIENCE, next_callback(&login, &mut callbacks))
            .await
            .ok()
            .flatten();
        let (address, page) = waited.ok_or_else(|| {
            Failure::failed(
                "no sign-in came; if the issuer no longer knows our client, run `logout` first",
            )
        })?;
        let finished = login.finish(&address).await.map_err(failed);
        let words = finished.as_ref().map_or_else(ToString::to_string, |()| {
            format!("You are signed in to {name}, and can close this tab.")
        });
        if page.is_some_and(|page| page.send(words).is_ok()) {
            drop(callbacks);
            _ = timeout(
                Duration::from_secs(1),
                futures_util::future::join_all(pages),
            )
            .await;
        }
        finished.inspect(|()| terminal::note(format!("signed in to {name}")))
    }
}

/// Any page can send a browser to our port, so a request without our `state` ends nothing.
async fn next_callback(
    login: &oauth::Login,
    callbacks: &mut mpsc::Receiver<Callback>,
) -> Option<Callback> {
    loop {
        match callbacks.recv().await? {
            (address, page) if login.is_callback(&address) => return Some((address, page)),
            (_, None) => terminal::warn(
                "that address does not belong to this sign-in; paste the whole of it",
            ),
            _ => {}
        }
    }
}

/// The redirect URI, and its sockets. One that is not on this machine has none.
async fn listen(
    discovery: &Discovery,
    can_paste: bool,
) -> Result<(String, Vec<TcpListener>), Failure> {
    if let Some(uri) = discovery.required_redirect_uri() {
        return match bind(uri).await {
            Err(error) if !can_paste => Err(Failure::unavailable(format!(
                "cannot listen for {uri}: {error}; --no-browser lets you paste the address"
            ))),
            listeners => Ok((uri.to_owned(), listeners.unwrap_or_default())),
        };
    }
    if let Some(uri) = discovery.last_redirect_uri()
        && let Ok(listeners) = bind(uri).await
    {
        return Ok((uri.to_owned(), listeners));
    }
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    Ok((
        format!("http://{}/callback", listener.local_addr()?),
        vec![listener],
    ))
}

async fn bind(uri: &str) -> std::io::Result<Vec<TcpListener>> {
    let url = Url::parse(uri).ok().filter(|url| url.scheme() == "http");
    let (host, port) = url
        .as_ref()
        .and_then(|url| url.host_str().zip(url.port_or_known_default()))
        .unwrap_or_default();
    let address: IpAddr = match host {
        "localhost" | "127.0.0.1" => Ipv4Addr::LOCALHOST.into(),
        "[::1]" => Ipv6Addr::LOCALHOST.into(),
        _ => return Ok(Vec::new()),
    };
    let mut listeners = vec![TcpListener::bind((address, port)).await?];
    if host == "localhost" {
        listeners.extend(TcpListener::bind((Ipv6Addr::LOCALHOST, port)).await);
    }
    Ok(listeners)
}

/// The page is plain text, so the issuer's words stay words.
fn serve(
    listener: TcpListener,
    callbacks: mpsc::Sender<Callback>,
) -> tokio::task::JoinHandle<std::io::Result<()>> {
    let callbacks = Arc::new(callbacks);
    let ended = callbacks.clone();
    let answer = async move |uri: Uri| {
        let (page, words) = oneshot::channel();
        _ = callbacks
            .send((
                format!("http://localhost/?{}", uri.query().unwrap_or_default()),
                Some(page),
            ))
            .await;
        let (status, words) = words.await.map_or(
            (
                StatusCode::NOT_FOUND,
                "This is not the sign-in that is waited for.".into(),
            ),
            |it| (StatusCode::OK, it),
        );
        (
            status,
            [
                (header::CACHE_CONTROL, "no-store"),
                (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            ],
            words,
        )
    };
    tokio::spawn(
        axum::serve(listener, Router::new().fallback(answer))
            .with_graceful_shutdown(async move { ended.closed().await })
            .into_future(),
    )
}

fn read_pasted(callbacks: mpsc::Sender<Callback>) {
    std::thread::spawn(move || {
        let lines = std::io::stdin()
            .lock()
            .lines()
            .map_while(Result::ok)
            .filter(|line| !line.trim().is_empty());
        lines
            .map(|line| callbacks.blocking_send((line, None)))
            .find(Result::is_err)
    });
}

/// The URL is one argument, and no shell sees it.
fn open_browser(url: &str) {
    let own = env::var("BROWSER")
        .ok()
        .filter(|line| !line.trim().is_empty());
    let url = url.to_owned();
    // A browser in the terminal returns only when it is closed.
    std::thread::spawn(move || {
        let opened = match own {
            None => webbrowser::open(&url),
            Some(line) => {
                let mut words = shell_words::split(&line)
                    .ok()
                    .filter(|_| !std::path::Path::new(&line).is_file())
                    .unwrap_or_else(|| vec![line]);
                if !words.iter().any(|word| word.contains("%s")) {
                    words.push("%s".into());
                }
                let arguments = words[1..].iter().map(|word| word.replace("%s", &url));
                Command::new(&words[0])
                    .args(arguments)
                    .stdin(Stdio::null())
                    .stdout(Stdio::null())
                    .stderr(Stdio::null())
                    .status()
                    .map(drop)
            }
        };
        if let Err(error) = opened {
            terminal::warn(format!(
                "cannot open a browser ({error}); open the URL yourself, or use --no-browser"
            ));
        }
    });
}

pub(super) async fn logout(flags: &Flags) -> Result<(), Failure> {
    let (name, url, oauth) = server(flags)?;
    terminal::note(match oauth.logout(&url).await? {
        Logout::NotSignedIn => format!("you were not signed in to {name}"),
        Logout::Revoked => format!("signed out of {name}, and the tokens are revoked"),
        _ => format!(
            "signed out of {name}; its issuer did not revoke the tokens, so they stay valid until they expire"
        ),
    });
    Ok(())
}
