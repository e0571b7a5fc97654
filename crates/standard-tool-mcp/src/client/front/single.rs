//! In front of one server, where there is nothing to route.

use std::sync::Arc;

use standard_tool::Context;

use super::merged;
use crate::{
    client::{forward::without_tasks, source::Source},
    rpc::{Object, Reply, protocol::Introduction, relay::Caller},
};

/// The server's own words, or ours if it can't be reached: the client will not ask again when it can.
pub(super) async fn introduce(source: &Arc<Source>, own: Introduction) -> Introduction {
    let link = source.link_for_request().await;
    let mut server = match link.map(|link| link.introduction.get().cloned()) {
        Ok(Some(server)) => server,
        failed => {
            let mut own = merged::with_every_capability(own);
            if let Err(error) = failed {
                own.fields.set(
                    "instructions",
                    &error
                        .redacted(&source.hub.secrets())
                        .about(&source.label)
                        .to_string(),
                );
            }
            return own;
        }
    };
    if !source.carries_tasks(own.version, server.version) {
        server.fields.set(
            "capabilities",
            &without_tasks(server.fields.object("capabilities")),
        );
    }
    // Over HTTP each client has a version of its own, whichever the server was opened with.
    let is_agreed = own.version.is_older()
        && server.version.is_older()
        && source.hub.audience.client().is_some();
    Introduction {
        version: if is_agreed {
            server.version
        } else {
            own.version
        },
        fields: server.fields,
    }
}

pub(super) async fn forward(
    source: &Arc<Source>,
    method: &str,
    params: Object,
    context: &Context,
) -> Reply {
    let carries_tasks = || {
        let versions = Caller::of(context).zip(source.current());
        versions.is_some_and(|(caller, link)| {
            source.carries_tasks(caller.hello.version, link.version())
        })
    };
    if method.starts_with("tasks/") && !carries_tasks() {
        return Reply::unknown_method(method);
    }
    source.forward(method, params, context).await
}
