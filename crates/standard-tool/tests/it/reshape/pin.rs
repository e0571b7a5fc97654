use std::error::Error as _;

use futures_executor::block_on;
use serde_json::{Value, json};
use standard_tool::{
    Attachment, Context, Definition, Error, ErrorKind, Issue, RawSchema, Rejection, Tool, ToolSet,
    tool,
};

use super::{call, declared, echo, issues};

/// Sends a message.
#[tool]
fn send(#[schemars(length(min = 3))] sender: String, to: String) -> Result<String, Rejection> {
    match sender.as_str() {
        "banned-one" => Err(Rejection::invalid_input("banned-one is banned").with_path(["sender"])),
        _ => Ok(format!("{sender} to {to}")),
    }
}

struct User(&'static str);

fn pinned(schema: Value, value: Value) -> Value {
    declared(&echo(schema).pin("p", value).unwrap())
}

fn computed(schema: Value) -> Result<Value, String> {
    match echo(schema).pin_with("p", |_| Ok(json!("x"))) {
        Ok(tool) => Ok(declared(&tool)),
        Err(error) => Err(error.to_string()),
    }
}

fn tagged(tag: &str, field: &str) -> Value {
    json!({"properties": {"p": {"const": tag}, field: {}}, "required": ["p", field]})
}

/// Everything of an error that anyone might print.
fn all_of(error: &Error) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    let causes: Vec<String> = causes.map(ToString::to_string).collect();
    format!("{error} {error:?} {causes:?}")
}

/// The error of a tool that fails in this way, with `p` pinned.
fn failure(value: Value, fail: impl Fn() -> Error + Clone + Send + Sync + 'static) -> Error {
    let schema = RawSchema::new(json!({"properties": {"p": {}}})).unwrap();
    let definition = Definition::new("t", "").with_input_schema(schema);
    let tool = Tool::from_definition(definition, move |_, _| async move { Err(fail()) });
    call(&tool.pin_secret("p", value).unwrap(), json!({})).unwrap_err()
}

#[test]
fn the_value_is_filled_whatever_is_sent() {
    let tool = send_tool().pin("sender", "support").unwrap();
    assert!(!declared(&tool).to_string().contains("sender"));
    for sent in [
        r#"{"to": "ada"}"#,
        r#"{"to": "ada", "sender": "ceo"}"#,
        r#"{"sender": 1, "to": "ada", "s\u0065nder": "ceo"}"#,
        r#"{"to": "ada", "Sender": "ceo", "ſender": "ceo"}"#,
    ] {
        assert_eq!(crate::run(&tool, sent).unwrap(), "support to ada");
    }
    assert_eq!(issues(&tool, json!(["ceo", "ada"])), ["must be an object"]);
}

#[test]
fn a_declared_field_in_another_case_is_another_field() {
    let tool = echo(json!({"properties": {"p": {}, "P": {}}}));
    let result = call(&tool.pin("p", 1).unwrap(), json!({"P": 2}));
    assert_eq!(result.unwrap(), json!({"p": 1, "P": 2}));
}

#[test]
fn arguments_that_could_be_null_are_filled_too() {
    let tool = echo(json!({"anyOf": [{"properties": {"p": {}}}, {"type": "null"}]}));
    let result = call(&tool.pin("p", 1).unwrap(), Value::Null);
    assert_eq!(result.unwrap(), json!({"p": 1}));
}

#[test]
fn a_computed_value_comes_from_each_call() {
    let sender = |context: &Context| Ok(json!(context.require::<User>()?.0));
    let tool = send_tool().pin_with("sender", sender).unwrap();
    let send_as = |context| block_on(tool.call(json!({"to": "ada"}), context));
    let user = |name| Context::new().with(User(name));
    assert_eq!(send_as(user("bob")).unwrap(), "bob to ada");
    assert_eq!(send_as(user("eve")).unwrap(), "eve to ada");
    assert_eq!(
        send_as(Context::new()).unwrap_err().kind(),
        ErrorKind::Internal
    );

    // The schema refuses one, and the handler the other. Neither is the caller's fault.
    for name in ["zq", "banned-one"] {
        let error = send_as(user(name)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Internal);
        assert!(!error.to_string().contains(name), "{error}");
        assert!(error.source().unwrap().to_string().contains("sender: "));
    }
}

#[test]
fn a_refusal_knows_nothing_of_the_field() {
    let tool = send_tool().pin("sender", "support").unwrap();
    assert_eq!(
        issues(&tool, json!({"to": "ada", "sendr": "ceo"})),
        ["sendr: unknown field, the fields are `to`"]
    );
    // A blanked guess would tell that it was right.
    let tool = echo(json!({"properties": {"p": {}, "n": {"type": "integer"}}}));
    assert_eq!(
        issues(&tool.pin("p", "support").unwrap(), json!({"n": "support"})),
        [r#"n: must be an integer, got "support""#]
    );
}

#[test]
fn a_pin_that_cannot_work_is_an_error_at_once() {
    let refusal = |name, value| send_tool().pin(name, value).unwrap_err().to_string();
    assert_eq!(
        refusal("sendr", json!("support")),
        "cannot pin `sendr` of `send`: it has no such field, did you mean `sender`?"
    );
    assert_eq!(
        refusal("sender", json!(987)),
        "cannot pin `sender` of `send`: the tool refuses the value: must be a string"
    );
    let nested = json!({"properties": {"inner": {"properties": {"p": {}}}}});
    assert!(computed(nested).unwrap_err().contains("no such field"));
    let looping = json!({"properties": {"p": {}}, "allOf": [{"$ref": "#"}]});
    assert!(computed(looping).unwrap_err().contains("loops"));
}

#[test]
fn a_set_pins_each_tool_that_has_the_field() {
    let tools = ToolSet::from_tools([send_tool(), echo(json!({}))]).unwrap();
    let pinned = tools.pin("sender", "support").unwrap();
    let result = |name| call(pinned.get(name).unwrap(), json!({"to": "ada"})).unwrap();
    assert_eq!(result("send"), "support to ada");
    assert_eq!(result("t"), json!({"to": "ada"}));

    assert_eq!(
        tools.pin("sendr", "support").unwrap_err().to_string(),
        "cannot pin `sendr`: no tool has such a field, did you mean `sender`?"
    );
    assert!(tools.pin("sender", 1).is_err());
}

#[test]
fn a_definition_that_only_the_field_used_is_gone() {
    let schema = json!({"$ref": "#/$defs/Arguments", "$defs": {
        "Arguments": {"allOf": [{"$ref": "#/$defs/Base"}], "properties": {"a": {}}},
        "Base": {"properties": {"p": {"$ref": "#/$defs/Tenant"}}, "required": ["p"]},
        "Tenant": {"enum": ["ours", "theirs"]},
    }});
    assert_eq!(
        pinned(schema, json!("ours")),
        json!({"type": "object", "$ref": "#/$defs/Arguments", "$defs": {
            "Arguments": {"allOf": [{"$ref": "#/$defs/Base"}], "properties": {"a": {}}},
            "Base": {"properties": {}},
        }})
    );
}

#[test]
fn a_nested_value_of_the_same_definition_keeps_the_field() {
    let node = |to: &str| json!({"properties": {"p": {}, "next": {"$ref": to}}, "required": ["p"]});
    let shared = json!({"$ref": "#/$defs/Node", "$defs": {"Node": node("#/$defs/Node")}});
    for schema in [node("#"), shared] {
        let tool = echo(schema).pin("p", 1).unwrap();
        let told = RawSchema::new(declared(&tool)).unwrap();
        assert!(told.is_valid(&json!({"next": {"p": 2}})));
        assert!(!told.is_valid(&json!({"next": {}})));
        assert_eq!(
            call(&tool, json!({"next": {"p": 2}})).unwrap(),
            json!({"p": 1, "next": {"p": 2}})
        );
    }
}

#[test]
fn what_depends_on_the_field_is_settled() {
    let schema = json!({
        "properties": {"p": {}, "a": {}},
        "dependentRequired": {"p": ["a"], "b": ["p"]},
        "anyOf": [{"required": ["p"]}, {"required": ["b"]}],
        "minProperties": 1,
        "maxProperties": 3,
        "default": {"p": "ours", "a": 1},
        "examples": [{"p": "ours"}],
        "x-sample": {"request": {"p": "ours"}},
    });
    let expected = json!({
        "type": "object",
        "properties": {"a": {}},
        "required": ["a"],
        "maxProperties": 2,
        "default": {"a": 1},
        "examples": [{}],
    });
    assert_eq!(computed(schema).unwrap(), expected);
}

#[test]
fn a_fixed_value_chooses_a_branch_and_a_computed_one_cannot() {
    let union = json!({
        "oneOf": [tagged("x", "a"), tagged("y", "b")],
        "discriminator": {"propertyName": "p"},
    });
    let condition = json!({
        "properties": {"p": {"type": "string"}},
        "if": {"properties": {"p": {"const": "x"}}},
        "then": {"required": ["a"]},
        "else": {"required": ["b"]},
    });
    assert_eq!(
        pinned(union.clone(), json!("y")),
        json!({"type": "object", "properties": {"b": {}}, "required": ["b"]})
    );
    assert_eq!(
        pinned(condition.clone(), json!("y")),
        json!({"type": "object", "properties": {}, "allOf": [{"required": ["b"]}]})
    );
    for schema in [union, condition] {
        assert!(
            computed(schema)
                .unwrap_err()
                .contains("depends on its value")
        );
    }
}

#[test]
fn a_computed_value_may_be_declared_by_each_branch() {
    let branch =
        |text: &str| json!({"properties": {"p": {"type": "string", "title": text}, text: {}}});
    assert_eq!(
        computed(json!({"anyOf": [branch("a"), branch("b")]})).unwrap()["anyOf"],
        json!([{"properties": {"a": {}}}, {"properties": {"b": {}}}])
    );
}

#[test]
fn an_error_that_repeats_the_value_is_blanked_in_every_part() {
    let error = failure(json!({"repo": "acme/the \"é\"", "id": 4711}), || {
        let cause = std::io::Error::other("GET /acme%2Fthe%20%22%C3%A9%22 failed");
        Error::new(
            ErrorKind::Failed,
            r#"no ACME/the "é", or "acme/the \"\u00e9\"""#,
        )
        .with_issues([Issue::new("id 4711 is not 47110").with_path(["4711"])])
        .with_data(json!({"status": 404, "id": 4711, "acme/the \"é\"": ["of 4711"]}))
        .with_source(cause)
    });
    assert_eq!(error.kind(), ErrorKind::Failed);
    assert_eq!(
        error.to_string(),
        r#"no [hidden], or "[hidden]": [hidden]: id [hidden] is not 47110"#
    );
    assert_eq!(
        error.data(),
        Some(&json!({"status": 404, "id": "[hidden]", "[hidden]": ["of [hidden]"]}))
    );
    assert_eq!(error.source().unwrap().to_string(), "GET /[hidden] failed");
}

#[test]
fn a_long_value_is_blanked_where_it_is_quoted_in_part() {
    let key = "sk-0123456789abcdefghijklmnopqrstuvwxyz";
    let error = failure(json!(key), move || {
        Error::new(ErrorKind::Denied, format!("bad key {}…", &key[..20]))
    });
    assert_eq!(error.to_string(), "bad key [hidden]…");

    let error = failure(json!(key), move || panic!("bad key {key}"));
    assert!(all_of(&error).contains("panicked: bad key [hidden]"));
}

#[test]
fn an_error_without_the_value_is_untouched() {
    let error = failure(json!("ours"), || {
        Error::new(ErrorKind::Failed, "closed for two hours").with_source(std::fmt::Error)
    });
    assert_eq!(error.to_string(), "closed for two hours");
    assert!(error.source().unwrap().is::<std::fmt::Error>());
}

#[test]
fn a_secret_is_redacted_in_an_errors_media_and_metadata() {
    let picture = || Attachment::image(*b"abc", "image/png");
    let error = failure(json!("s3cret-key"), move || {
        Error::new(ErrorKind::Failed, "no")
            .with_media(Attachment::text_resource("a:log", "sent s3cret-key"))
            .with_media(picture())
    });
    let log = Attachment::text_resource("a:log", "sent [hidden]");
    assert_eq!(error.media(), [log, picture()]);
    let error = failure(json!("s3cret-key"), || {
        Error::new(ErrorKind::Failed, "no").with_metadata("url", "/?key=s3cret-key")
    });
    assert_eq!(
        Vec::from_iter(error.metadata()),
        [("url", &json!("/?key=[hidden]"))]
    );
}

/// The hook prints past the test harness, so the test runs itself again in a process of its own.
#[test]
fn a_panic_prints_no_secret() {
    /// Fails as `unwrap` does.
    #[standard_tool::tool]
    fn connect(dsn: String) {
        std::thread::spawn(move || panic!("cannot open {dsn}"))
            .join()
            .unwrap_err();
        panic!("an ordinary fault");
    }
    if std::env::var_os("PANIC_NOW").is_some() {
        let tool = connect_tool()
            .pin_secret("dsn", "s3cret-0123456789")
            .unwrap();
        crate::run(&tool, "{}").unwrap_err();
        return;
    }
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    again
        .args(["a_panic_prints_no_secret", "--nocapture"])
        .env("PANIC_NOW", "1");
    let printed = String::from_utf8(again.output().unwrap().stderr).unwrap();
    assert!(
        printed.contains("cannot open [hidden]") && printed.contains("an ordinary fault"),
        "{printed}"
    );
    assert!(!printed.contains("s3cret"), "{printed}");
}
