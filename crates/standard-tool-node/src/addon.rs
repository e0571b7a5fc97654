//! The native half of the bridge: a few functions over text, of which `bridge.js` makes the tool objects.

use std::{
    sync::{Arc, Mutex, OnceLock, PoisonError},
    task::{Poll, Waker},
};

use napi::{
    Env, Status,
    bindgen_prelude::{
        FnArgs, Function, FunctionCallContext, JsObjectValue, Object, Unknown,
        register_module_export_hook, retain_current_module_for_unload_safety,
    },
    sys,
    threadsafe_function::ThreadsafeFunctionCallMode,
};
use standard_tool::{
    BoxError, CallId, Context, Error, ErrorKind, Json, Schema, StandardTool, Target, Tool, ToolSet,
};
use tokio::runtime::Runtime;

use crate::{
    JsContext,
    reply::{self, Reply},
    runtime::{self, Task, guard, guard_async},
};

type MakeTools = fn() -> Result<ToolSet, BoxError>;
type MakeContext = fn(&JsContext) -> Result<Context, Error>;

/// Which argument of `validate` and `execute` is the listener.
const LISTENER: usize = 3;

static EXPORT: OnceLock<(MakeTools, MakeContext)> = OnceLock::new();

/// Runs as the library is loaded, before Node asks for its exports.
pub fn register(tools: MakeTools, context: MakeContext) {
    EXPORT.get_or_init(|| (tools, context));
    register_module_export_hook(fill_exports);
}

fn fill_exports(env: sys::napi_env, raw_exports: sys::napi_value) -> napi::Result<sys::napi_value> {
    let mut exports = Object::from_raw(env, raw_exports);
    let env = Env::from_raw(env);
    let addon = Addon::shared().map_err(|error| {
        let chain = std::iter::successors(Some(&*error as &dyn std::error::Error), |error| {
            error.source()
        });
        let reasons: Vec<_> = chain.map(ToString::to_string).collect();
        napi::Error::from_reason(format!(
            "cannot make the addon's tools: {}",
            reasons.join(": ")
        ))
    })?;

    let mut native = Object::new(&env)?;
    let definitions: Vec<_> = addon
        .tools
        .iter()
        .map(|tool| reply::definition(tool.definition()))
        .collect();
    native.set(
        "definitions",
        serde_json::Value::from(definitions).to_string(),
    )?;
    native.set(
        "describe",
        env.create_function_from_closure::<(), _, _>("describe", |call| addon.describe(&call))?,
    )?;
    native.set(
        "validate",
        env.create_function_from_closure::<(), _, _>("validate", |call| addon.validate(&call))?,
    )?;
    native.set(
        "execute",
        env.create_function_from_closure::<(), _, _>("execute", |call| addon.execute(&call))?,
    )?;

    let build: Function<Object, Unknown> = env.run_script(include_str!("bridge.js"))?;
    exports.set_named_property("tools", build.call(native)?)?;
    Ok(raw_exports)
}

/// What every thread that loads the addon shares, for as long as the process lives.
struct Addon {
    runtime: Runtime,
    tools: ToolSet,
    context: MakeContext,
}

impl Addon {
    fn shared() -> Result<&'static Self, BoxError> {
        static ADDON: Mutex<Option<&'static Addon>> = Mutex::new(None);

        let mut slot = ADDON.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(addon) = *slot {
            return Ok(addon);
        }
        let &(make_tools, context) = EXPORT.get().ok_or("`export!` has not run")?;
        // Node unloads an addon with the last worker that used it, and the runtime's threads outlive that.
        retain_current_module_for_unload_safety();
        let runtime = runtime::start()?;
        let tools = {
            let _entered = runtime.enter();
            guard(|| Ok(make_tools()))??
        };
        Ok(slot.insert(Box::leak(Box::new(Self {
            runtime,
            tools,
            context,
        }))))
    }

    /// `describe(tool, schema, side, target)`: one side of a schema, as JSON Schema.
    fn describe(&self, call: &FunctionCallContext) -> napi::Result<Reply> {
        let schema = self.schema(call)?;
        let (side, target) = (call.get::<String>(2)?, Target::new(call.get::<String>(3)?));
        Ok(reply::value(guard(|| {
            let described = if side == "input" {
                schema.input(&target)
            } else {
                schema.output(&target)
            };
            described
                .map(Json::from)
                .map_err(|error| Error::new(ErrorKind::Failed, error.to_string()))
        })))
    }

    /// `validate(tool, schema, text, listener)`: the reply if it is ready at once, since Mastra and many form
    /// libraries refuse a promise. Otherwise the listener gets it.
    fn validate(&'static self, call: &FunctionCallContext) -> napi::Result<Option<Reply>> {
        let schema = self.schema(call)?;
        let value = Json::from_text(call.get::<String>(2)?);
        let mut work = Box::pin(guard_async(async move { schema.validate(value).await }));

        let _entered = self.runtime.enter();
        if let Poll::Ready(result) = work
            .as_mut()
            .poll(&mut std::task::Context::from_waker(Waker::noop()))
        {
            return Ok(Some(reply::value(result)));
        }
        let send = listener(call)?;
        self.spawn(call, async move { send(reply::value(work.await)) })
            .map(|()| None)
    }

    /// `execute(tool, text, readContext, listener, id, isApproved)`: the listener gets any progress, and then
    /// the result.
    fn execute(&'static self, call: &FunctionCallContext) -> napi::Result<Option<Reply>> {
        let tool = self.tool(call)?;
        let input = Json::from_text(call.get::<String>(1)?);
        let read_field = call.get::<Function<FnArgs<(String,)>, Option<String>>>(2)?;
        let read = |field: &str| {
            read_field
                .call((field.to_owned(),).into())
                .map_err(|error| error.reason.clone().into())
        };
        let _entered = self.runtime.enter();
        let mut context = match guard(|| (self.context)(&JsContext::new(&read))) {
            Ok(context) => context,
            Err(error) => return Ok(Some(reply::failure(&error))),
        };
        if let Some(id) = call.get::<Option<String>>(4)? {
            context.insert(CallId::new(id));
        }

        let send = Arc::new(listener(call)?);
        // Weak, so that a tool that keeps its context after the call doesn't keep Node running.
        let send_progress = Arc::downgrade(&send);
        let context = context.on_progress(move |progress| {
            if let Some(send) = send_progress.upgrade() {
                send(reply::progress(&progress));
            }
        });
        let is_approved = call.get::<bool>(5)?;
        self.spawn(call, async move {
            send(reply::output(match is_approved {
                true => {
                    standard_tool::__private::Prepared::of(tool, input)
                        .approved()
                        .run(context)
                        .await
                }
                false => tool.execute(input, context).await,
            }))
        })
        .map(|()| None)
    }

    /// Starts the work, and gives the listener a `cancel` method. The work is also cancelled when that is collected.
    fn spawn(
        &self,
        call: &FunctionCallContext,
        work: impl Future<Output = ()> + Send + 'static,
    ) -> napi::Result<()> {
        let task = Task::spawn(&self.runtime, work);
        let cancel = call
            .env
            .create_function_from_closure::<(), _, _>("cancel", move |_| {
                task.cancel();
                Ok(())
            })?;
        call.get::<Function>(LISTENER)?
            .set_named_property("cancel", cancel)
    }

    fn tool(&self, call: &FunctionCallContext) -> napi::Result<&Tool> {
        self.tools
            .get(&call.get::<String>(0)?)
            .ok_or_else(|| napi::Error::from_status(Status::InvalidArg))
    }

    fn schema(&self, call: &FunctionCallContext) -> napi::Result<&Arc<dyn Schema>> {
        let definition = self.tool(call)?.definition();
        let is_input = call.get::<String>(1)? == "input";
        let schema = if is_input {
            definition.input_schema()
        } else {
            definition.output_schema()
        };
        schema.ok_or_else(|| napi::Error::from_status(Status::InvalidArg))
    }
}

/// The call's listener, callable from any thread. Node keeps running until it is dropped.
fn listener(
    call: &FunctionCallContext,
) -> napi::Result<impl Fn(Reply) + Send + Sync + 'static + use<>> {
    let listener = call
        .get::<Function<Reply, ()>>(LISTENER)?
        .build_threadsafe_function::<Reply>()
        .build()?;
    // The queue has no limit, so this fails only when the JavaScript thread has ended and nobody is left to tell.
    Ok(move |reply| _ = listener.call(reply, ThreadsafeFunctionCallMode::NonBlocking))
}
