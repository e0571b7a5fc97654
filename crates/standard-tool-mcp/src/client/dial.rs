//! Opening a connection, in whichever era the server speaks.

use std::{
    pin::pin,
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_util::FutureExt;
use futures_util::future::select_ok;
use tokio::time::timeout;

use super::{
    ClientError, ClientErrorKind,
    child::Child,
    hub::Hub,
    link::{Link, Options, Transport},
    pipes::{self, Input},
    stderr::Tail,
};
use crate::rpc::{
    Object, lock,
    protocol::{Hello, Introduction, SERVER_INFO, Version},
};

/// After this long without an answer to `server/discover`, `initialize` is sent too. Some older
/// servers ignore what they don't know, and others are only slow to start.
const PROBE_DELAY: Duration = Duration::from_secs(3);

pub(super) enum Dial {
    Command(Box<Mutex<tokio::process::Command>>, Option<Tail>),
    #[cfg(feature = "http-client")]
    Url(Arc<super::http::Remote>),
}

/// An open link. Dropping it ends the link's tasks and its process.
pub(super) struct Connection(pub(super) Arc<Link>);

impl Drop for Connection {
    fn drop(&mut self) {
        self.0.ended.cancel();
        if let Some(child) = self.0.child() {
            child.kill();
        }
    }
}

impl Dial {
    pub(super) fn is_remote(&self) -> bool {
        !matches!(self, Self::Command(..))
    }

    /// It tries the era of `hello` first.
    pub(super) async fn open(
        &self,
        hub: &Arc<Hub>,
        hello: &Hello,
    ) -> Result<Connection, ClientError> {
        let mut connection = self.connect(hub, hello)?;
        let mut greeted = greet(&connection.0).await;
        // Some older servers quit or fail on any first request but `initialize`.
        if greeted.is_err() && !self.is_remote() && !hello.version.is_older() {
            drop(connection);
            connection = self.connect(hub, hello)?;
            greeted = initialize(&connection.0).await;
        }
        let (link, introduction) = (&connection.0, greeted?);
        if link
            .introduction
            .get_or_init(|| introduction)
            .version
            .is_older()
        {
            link.send(
                None,
                "notifications/initialized",
                &Object::default(),
                &Options::default(),
            )
            .await?;
        }
        Ok(connection)
    }

    fn connect(&self, hub: &Arc<Hub>, hello: &Hello) -> Result<Connection, ClientError> {
        let link = |transport| Link::new(transport, hub.clone(), hello.clone());
        Ok(Connection(match self {
            Self::Command(command, tail) => {
                let (child, stdin, stdout) = Child::spawn(&mut lock(command), tail.as_ref())?;
                let (input, lines) = Input::new();
                let link = link(Transport::Pipes(input, child));
                link.spawn(pipes::write(link.clone(), lines, stdin));
                tokio::spawn(pipes::read(Arc::downgrade(&link), stdout));
                link
            }
            #[cfg(feature = "http-client")]
            Self::Url(remote) => link(Transport::Http(super::http::Session::new(remote.clone()))),
        }))
    }
}

async fn greet(link: &Arc<Link>) -> Result<Introduction, ClientError> {
    let is_final = |error: &ClientError| error.kind() == ClientErrorKind::Denied || link.is_lost();
    if link.hello.version.is_older() {
        return match initialize(link).await {
            Err(error) if !is_final(&error) => discover(link).await.or(Err(error)),
            greeted => greeted,
        };
    }
    let mut probe = pin!(discover(link));
    match timeout(PROBE_DELAY, &mut probe).await {
        Ok(Err(error)) if !is_final(&error) => initialize(link).await,
        Ok(greeted) => greeted,
        Err(_) => Ok(select_ok([probe.boxed(), initialize(link).boxed()])
            .await?
            .0),
    }
}

async fn discover(link: &Arc<Link>) -> Result<Introduction, ClientError> {
    let mut fields = link.result("server/discover", Object::default()).await?;
    let versions: Vec<String> = fields.read("supportedVersions").unwrap_or_default();
    if !versions.iter().any(|it| it == Version::NEW.0) {
        return Err(ClientError::protocol(
            "it speaks no version of the protocol that we know",
        ));
    }
    if let Some(info) = fields.object("_meta").take(SERVER_INFO) {
        fields.set_raw("serverInfo", info);
    }
    fields.edit("_meta", |meta| drop(meta.take(SERVER_INFO)));
    fields.retain(|key| !["supportedVersions", "resultType"].contains(&key));
    Ok(Introduction {
        version: Version::NEW,
        fields,
    })
}

async fn initialize(link: &Arc<Link>) -> Result<Introduction, ClientError> {
    let params = Object::default()
        .with(
            "protocolVersion",
            link.hello.version.min(Version::LAST_OLDER).0,
        )
        .with("capabilities", &link.hello.capabilities)
        .with("clientInfo", &link.hello.info());
    let fields = link.result("initialize", params).await?;
    if !fields.has("protocolVersion") {
        return Err(ClientError::protocol(
            "its answer to the handshake is not MCP",
        ));
    }
    Ok(Introduction {
        version: Version::of_handshake(&fields),
        fields,
    })
}
