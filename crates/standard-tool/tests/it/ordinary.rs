//! Rust that a user would write without a second thought. The types of other crates are tested
//! with the providers, where they also meet strict mode.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures_executor::block_on;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use standard_tool::{
    Base64, BoxError, Context, Error, ErrorKind, Meta, Rejection, StandardTool, Tool, ToolSet,
    keep_null, tool, tool_set, tools,
};

use crate::{issues, run};

fn gives(tool: &Tool, input: Value) -> Value {
    run(tool, &input.to_string()).unwrap()
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "by", rename_all = "snake_case")]
enum Internal {
    Id { id: u32 },
    Latest,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Untagged {
    Id { id: u32 },
    Name { name: String },
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "by", content = "is")]
enum Adjacent {
    Id(u32),
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
enum External {
    Id(u32),
    /// A doc comment changes how schemars spells a unit variant.
    Latest,
}

#[test]
fn a_flattened_parameter_takes_its_fields_and_no_others() {
    #[derive(Debug, Deserialize, JsonSchema)]
    #[allow(dead_code)]
    struct Page {
        size: u8,
    }
    macro_rules! case {
        ($type:ty, $fields:tt, $shown:expr) => {{
            /// Shows its arguments.
            #[tool]
            fn find(limit: u8, #[serde(flatten)] which: $type) -> String {
                format!("{limit} {which:?}")
            }
            let mut input = json!($fields);
            input["limit"] = 5.into();
            assert_eq!(gives(&find_tool(), input.clone()), format!("5 {}", $shown));
            input["stray"] = true.into();
            let issues = issues(&find_tool(), &input.to_string());
            assert!(
                issues.len() == 1 && issues[0].starts_with("stray: "),
                "{issues:?}"
            );
        }};
    }
    case!(Internal, {"by": "id", "id": 1}, "Id { id: 1 }");
    case!(Internal, {"by": "latest"}, "Latest");
    case!(Option<Internal>, {"by": "latest"}, "Some(Latest)");
    case!(Option<Internal>, {}, "None");
    case!(Untagged, {"name": "a"}, r#"Name { name: "a" }"#);
    case!(Adjacent, {"by": "Id", "is": 1}, "Id(1)");
    case!(External, {"Id": 1}, "Id(1)");
    case!(External, {"Latest": null}, "Latest");
    case!(Page, {"size": 2}, "Page { size: 2 }");
    case!(BTreeMap<String, u8>, {"a": 1}, r#"{"a": 1}"#);
}

#[test]
fn a_fault_in_a_flattened_enum_is_named_alone() {
    /// Finds.
    #[tool]
    fn find(_limit: Option<u8>, #[serde(flatten)] _which: Internal) {}
    assert_eq!(
        issues(&find_tool(), r#"{"by": "id", "id": "one"}"#),
        [r#"id: must be an integer, got "one""#]
    );

    assert_eq!(
        issues(&find_tool(), r#"{"by": "latest", "id": 1}"#),
        ["id: belongs to a form of this object that the fields as given do not fit"]
    );
    assert_eq!(
        issues(&find_tool(), r#"{"by": "id", "id": 1, "Id": 1}"#),
        ["Id: unknown field, did you mean `id`?"]
    );

    /// Finds, or lists all. A broken choice must not pass for none.
    #[tool]
    fn list(#[serde(flatten)] _which: Option<Internal>) {}
    assert!(run(&list_tool(), r#"{"by": "id", "id": "one"}"#).is_err());
}

#[test]
fn a_struct_that_flattens_an_enum_is_closed_by_its_schema() {
    #[derive(Deserialize, JsonSchema)]
    #[schemars(deny_unknown_fields)]
    struct Query {
        #[serde(flatten)]
        which: Internal,
    }
    /// Shows its choice.
    #[tool]
    fn find(#[input] query: Query) -> Internal {
        query.which
    }
    let input = json!({"by": "id", "id": 1});
    assert_eq!(gives(&find_tool(), input.clone()), input);
    assert!(run(&find_tool(), r#"{"by": "latest", "stray": 1}"#).is_err());
}

#[test]
fn a_result_may_flatten_a_unit_variant() {
    #[derive(Serialize, JsonSchema)]
    struct Found {
        #[serde(flatten)]
        which: External,
    }
    /// Finds.
    #[tool]
    fn find() -> Found {
        Found {
            which: External::Latest,
        }
    }
    assert_eq!(gives(&find_tool(), json!({})), json!({"Latest": null}));
}

struct User(&'static str);

#[test]
fn a_missing_context_value_is_internal_however_it_travels() {
    /// Needs a user.
    #[tool]
    fn boxed(#[context] context: &Context) -> Result<&'static str, BoxError> {
        Ok(context.require::<User>()?.0)
    }
    /// Needs a user.
    #[tool]
    fn in_anyhow(#[context] context: &Context) -> anyhow::Result<&'static str> {
        Ok(context.require::<User>()?.0)
    }
    /// Needs a user.
    #[tool]
    fn bare(#[context] context: &Context) -> Result<&'static str, Error> {
        Ok(context.require::<User>()?.0)
    }
    for tool in [boxed_tool(), in_anyhow_tool(), bare_tool()] {
        let error = run(&tool, "{}").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Internal, "{}", tool.name());
        assert!(error.to_string().contains("User"), "{error}");
    }
}

#[test]
fn a_rejection_may_be_unavailable_and_carry_data_but_not_past_another_tool() {
    /// Refuses.
    #[tool]
    fn refuse(way: u8) -> anyhow::Result<()> {
        let rejection = match way {
            0 => Rejection::unavailable("the bank is closed"),
            1 => Rejection::denied("no"),
            _ => Rejection::invalid_input("too odd"),
        };
        Err(rejection
            .with_data(json!({"retry": 30}))
            .with_path(["way"])
            .into())
    }
    /// Passes the call on.
    #[tool]
    async fn relay(#[input] input: Value) -> Result<Value, BoxError> {
        Ok(refuse_tool().call(input, Context::new()).await?)
    }
    let expected = [
        (ErrorKind::Unavailable, "the bank is closed"),
        (ErrorKind::Denied, "no"),
        (
            ErrorKind::InvalidInput,
            "input validation failed: way: too odd",
        ),
    ];
    for (way, (kind, message)) in expected.into_iter().enumerate() {
        let input = json!({"way": way}).to_string();
        let error = run(&refuse_tool(), &input).unwrap_err();
        assert_eq!((error.kind(), &*error.to_string()), (kind, message));
        assert_eq!(error.data(), Some(&json!({"retry": 30})));
        let error = run(&relay_tool(), &input).unwrap_err();
        assert_eq!((error.kind(), error.data()), (ErrorKind::Failed, None));
    }
}

#[test]
fn a_raised_input_limit_holds_in_a_set_whatever_wraps_the_tool() {
    let length = Tool::builder("t", "Counts.")
        .handler(|text: String, _: Context| async move { Ok(text.len()) })
        .input_limit(17 << 20);
    let boxed: Box<dyn StandardTool> = Box::new(length.erase());
    let wrapped = [
        Tool::new(length.clone()),
        Tool::new(length.renamed("u").timeout(Duration::MAX)),
        Tool::new(Arc::new(length.clone())),
        Tool::new(boxed),
    ];
    let call = |tool: &Tool, bytes: usize| {
        let tools = ToolSet::from_tools([tool.renamed("t")]).unwrap();
        let input = json!("x".repeat(bytes)).into();
        block_on(tools.prefixed("a_").execute("a_t", input, Context::new()))
    };
    for tool in &wrapped {
        assert_eq!(call(tool, 16 << 20).unwrap().into_value(), 16 << 20);
        let error = call(tool, 17 << 20).unwrap_err().to_string();
        assert!(error.contains("limit of 17825792 bytes"), "{error}");
    }

    let lowered = Tool::new(length.input_limit(5).with_formatted_output());
    let refusal = call(&lowered, 9).unwrap().into_value().to_string();
    assert!(refusal.contains("limit of 5 bytes"), "{refusal}");
}

#[test]
fn a_nested_option_tells_null_from_absence_and_its_schema_says_so() {
    type Patch<T> = Option<Option<T>>;

    /// Shows its arguments.
    #[tool]
    fn parameters(
        a: Option<Option<u8>>,
        #[serde(default, deserialize_with = "keep_null::deserialize")] b: Patch<u8>,
        #[serde(default, deserialize_with = "Option::deserialize")] c: Option<u8>,
    ) -> String {
        format!("{a:?} {b:?} {c:?}")
    }

    #[derive(Deserialize, JsonSchema)]
    struct Change {
        #[serde(default, deserialize_with = "keep_null::deserialize")]
        #[schemars(transform = keep_null::schema)]
        a: Option<Option<u8>>,
        #[schemars(transform = keep_null::schema)]
        #[serde(default, deserialize_with = "keep_null::deserialize")]
        b: Patch<u8>,
        c: Option<u8>,
    }
    /// Shows its arguments.
    #[tool]
    fn fields(#[input] Change { a, b, c }: Change) -> String {
        format!("{a:?} {b:?} {c:?}")
    }

    for tool in [parameters_tool(), fields_tool()] {
        assert_eq!(gives(&tool, json!({})), "None None None");
        assert_eq!(
            gives(&tool, json!({"a": null, "b": null, "c": null})),
            "Some(None) Some(None) None"
        );
        assert_eq!(
            gives(&tool, json!({"a": 1, "b": 2})),
            "Some(Some(1)) Some(Some(2)) None"
        );
        let schema = tool.input_json_schema().unwrap().unwrap();
        let mut field =
            json!({"type": ["integer", "null"], "format": "uint8", "minimum": 0, "maximum": 255});
        assert_eq!(schema["properties"]["a"], field);
        assert_eq!(schema["properties"]["b"], field);
        field["default"] = Value::Null;
        assert_eq!(schema["properties"]["c"], field);
    }
}

#[test]
fn a_nested_option_keeps_the_options_of_its_author() {
    macro_rules! shown {
        ($option:meta, $input:tt) => {{
            /// Shows its argument.
            #[tool]
            fn show(#[serde($option)] a: Option<Option<u8>>) -> String {
                format!("{a:?}")
            }
            gives(&show_tool(), json!($input))
        }};
    }
    fn seven() -> Option<Option<u8>> {
        Some(Some(7))
    }
    assert_eq!(shown!(default = "seven", {}), "Some(Some(7))");
    assert_eq!(shown!(rename = "b", {"b": null}), "Some(None)");
    assert_eq!(
        shown!(deserialize_with = "Option::deserialize", {"a": null}),
        "None"
    );
}

#[test]
fn a_hint_in_quotes_reads_as_meant() {
    /// Deletes.
    #[tool(meta(
        destructive = "true",
        read_only = "False",
        idempotent = 1,
        mine = "true"
    ))]
    fn delete() {}
    assert_eq!(
        json!(delete_tool().definition().meta().as_map()),
        json!({"destructive": true, "readOnly": false, "idempotent": true, "mine": "true"})
    );
    let map = json!({"openWorld": "no", "destructive": "perhaps"});
    let meta = Meta::from(map.as_object().unwrap().clone());
    assert_eq!((meta.open_world(), meta.destructive()), (Some(false), None));
}

#[test]
fn each_block_of_a_type_gives_its_own_set() {
    struct Shop;

    #[tools]
    impl Shop {
        /// Lists.
        #[tool]
        fn list(&self) {}
    }

    #[tools(name = "admin_tools")]
    impl Shop {
        /// Purges.
        #[tool]
        fn purge(&self) {}
    }

    let shop = Arc::new(Shop);
    let all = shop
        .tools()
        .unwrap()
        .merge(&shop.admin_tools().unwrap())
        .unwrap();
    assert_eq!(
        all.iter().map(Tool::name).collect::<Vec<_>>(),
        ["list", "purge"]
    );
}

#[test]
fn the_context_is_known_by_its_type_and_not_its_name() {
    type Call = Context;
    mod app {
        #[derive(Clone)]
        pub(super) struct Context(pub(super) u8);
    }
    /// Reads its context in every way.
    #[tool]
    fn read(
        #[context] aliased: &Call,
        #[context] optional: Option<&Context>,
        #[context] owned: Context,
        #[context] theirs: &app::Context,
    ) -> String {
        let user = |context: &Context| context.get::<User>().unwrap().0;
        format!(
            "{} {} {} {}",
            user(aliased),
            user(optional.unwrap()),
            user(&owned),
            theirs.0
        )
    }
    let context = Context::new().with(User("ada")).with(app::Context(7));
    let output = block_on(read_tool().call(json!({}), context));
    assert_eq!(output.unwrap(), "ada ada ada 7");
}

#[test]
fn bytes_travel_as_base64() {
    /// Gives a file back, with its length.
    #[tool]
    fn echo(file: Base64) -> (usize, Base64) {
        (file.len(), file)
    }
    let tools = tool_set![echo_tool()].unwrap();
    let tool = tools.get("echo").unwrap();
    assert_eq!(
        tool.input_json_schema().unwrap().unwrap()["properties"]["file"],
        json!({"type": "string", "contentEncoding": "base64"})
    );
    for spelling in ["+/8=", "+/8", "-_8", "+/\r\n8=\n"] {
        assert_eq!(gives(tool, json!({"file": spelling})), json!([2, "+/8="]));
    }
    assert_eq!(gives(tool, json!({"file": ""})), json!([0, ""]));
    assert_eq!(
        issues(tool, r#"{"file": "hunter2!"}"#),
        ["file: must be whole and valid Base64, such as aGVsbG8="]
    );
    assert!(
        issues(tool, r#"{"file": "data:text/plain;base64,aGk="}"#)[0].contains("`data:` prefix")
    );
    assert_eq!(
        format!("{:?}", Base64::from(&b"secret"[..])),
        "Base64(6 bytes)"
    );
}
