//! What rmcp's errors mean to our caller.

use rmcp::{ServiceError, service::ClientInitializeError, transport::DynamicTransportError};

use super::{ClientError, ClientErrorKind};

pub(super) fn of_request(error: &ServiceError) -> ClientError {
    match error {
        ServiceError::TransportSend(error) => of_transport(error),
        ServiceError::TransportClosed | ServiceError::Cancelled { .. } => ClientError::closed(),
        ServiceError::Timeout { timeout } => ClientError::new(
            ClientErrorKind::TimedOut,
            format!("no answer or progress within {timeout:?}"),
        ),
        ServiceError::McpError(error) => ClientError::new(
            ClientErrorKind::Protocol,
            format!("it answered: {}", error.message),
        ),
        other => ClientError::new(ClientErrorKind::Protocol, other.to_string()),
    }
}

pub(super) fn of_handshake(error: &ClientInitializeError) -> ClientError {
    let protocol = |message: String| ClientError::new(ClientErrorKind::Protocol, message);
    match error {
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => of_handshake(fallback),
        ClientInitializeError::TransportError { error, .. } => of_transport(error),
        ClientInitializeError::ConnectionClosed(_) | ClientInitializeError::Cancelled => {
            ClientError::closed()
        }
        ClientInitializeError::JsonRpcError(error) => {
            protocol(format!("it answered: {}", error.message))
        }
        ClientInitializeError::NoCompatibleProtocolVersion { .. } => protocol(error.to_string()),
        _ => protocol("its answer to the handshake is not MCP".into()),
    }
}

fn of_transport(error: &DynamicTransportError) -> ClientError {
    #[cfg(feature = "http-client")]
    if let Some(error) = error.error.downcast_ref() {
        return super::http::explain(error);
    }
    tracing::debug!(%error, "cannot write to the server");
    ClientError::closed()
}
