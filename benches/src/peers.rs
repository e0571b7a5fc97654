//! The workload as rmcp and rig have their users write it.

use std::{convert::Infallible, sync::Arc};

use rig_agent::tool::ToolContext;
use rmcp::{
    ErrorData, Json, RoleServer, ServerHandler,
    handler::server::{
        router::tool::{ToolRoute, ToolRouter},
        tool::ToolCallContext,
        wrapper::Parameters,
    },
    model::{
        CallToolRequestParams, CallToolResponse, JsonObject, ServerCapabilities, ServerConfig, Tool,
    },
    service::RequestContext,
};

use crate::workload::{DESCRIPTION, Found, NAME, Query, search};

/// A server whose router is built once. rmcp's macro would build it again for each call.
#[derive(Clone)]
pub(crate) struct Rmcp(Arc<ToolRouter<Self>>);

impl Rmcp {
    pub(crate) fn new() -> Self {
        let tool = Tool::new(NAME, DESCRIPTION, JsonObject::new()).with_input_schema::<Query>();
        let handler = |Parameters(query): Parameters<Query>| Json(search(query));
        Self(Arc::new(ToolRouter::new().with_route(ToolRoute::new(
            tool.with_output_schema::<Found>(),
            handler,
        ))))
    }
}

impl ServerHandler for Rmcp {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.0.get(name).cloned()
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        self.0
            .call(ToolCallContext::new(self, request, context))
            .await
    }
}

pub(crate) struct Rig;

impl rig_agent::tool::Tool for Rig {
    const NAME: &'static str = NAME;
    type Args = Query;
    type Output = Found;
    type Error = Infallible;

    fn description(&self) -> String {
        DESCRIPTION.to_owned()
    }

    fn parameters(&self) -> serde_json::Value {
        schemars::schema_for!(Query).to_value()
    }

    async fn call(&self, _: &mut ToolContext, query: Query) -> Result<Found, Infallible> {
        Ok(search(query))
    }
}
