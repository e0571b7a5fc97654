//! Everyday Rust types as arguments and results, called directly and through a provider.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    net::{IpAddr, SocketAddr},
    path::PathBuf,
    time::Duration,
};

use futures_executor::block_on;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use standard_tool::{
    Base64, Context, DerivedSchema, Error, ErrorKind, RawSchema, StandardSchema, StandardTool,
    Tool, tool, tool_set,
};
use standard_tool_providers::FindingKind;
use url::Url;
use uuid::Uuid;

use crate::{Case, provider, targets};

const STRICT: [&str; 2] = ["openai-responses:strict", "anthropic:strict"];
/// A valid `Url` that the format `uri` forbids.
const ODD_URL: &str = "https://example.com/?a[]=1|2";

#[derive(Serialize, Deserialize, JsonSchema)]
struct Field<T> {
    v: T,
}

/// A tool that takes `{"v": T}` and gives it back.
fn identity<T: Serialize + DeserializeOwned + JsonSchema + Send + 'static>() -> Tool {
    let builder = Tool::builder("t", "Echoes.");
    builder
        .handler(|input: Field<T>, _: Context| async { Ok(input) })
        .erase()
}

fn bind(target: &str, tool: &Tool) -> Case {
    Case(
        provider(target)
            .bind(&tool_set![tool.renamed("t")].unwrap())
            .unwrap(),
    )
}

fn directly(tool: &Tool, input: Value) -> Result<Value, Error> {
    block_on(tool.call(input, Context::new()))
}

fn through(case: &Case, sent: &Value) -> Value {
    let outcome = block_on(
        case.0
            .call(None, "t", sent.clone().into())
            .run(Context::new()),
    );
    outcome
        .result()
        .unwrap_or_else(|error| panic!("{sent}: {error}"))
        .to_value()
}

/// The value comes back as it went, and a strict model is able to send it, as `strict`.
#[track_caller]
fn echoes_as<T: Serialize + DeserializeOwned + JsonSchema + Send + 'static>(
    value: Value,
    strict: Value,
) {
    let (tool, input, sent) = (identity::<T>(), json!({"v": value}), json!({"v": strict}));
    assert_eq!(directly(&tool, input.clone()).unwrap(), input);
    for target in STRICT {
        let case = bind(target, &tool);
        assert_eq!(case.entry()["strict"], true, "{target}");
        assert!(case.declares(&sent), "{target}: {}", case.schema());
        assert_eq!(through(&case, &sent), input, "{target}");
    }
}

#[track_caller]
fn echoes<T: Serialize + DeserializeOwned + JsonSchema + Send + 'static>(value: Value) {
    echoes_as::<T>(value.clone(), value);
}

/// The value breaks a format, and its type reads it all the same, and writes it as `written`.
#[track_caller]
fn parses<T: Serialize + DeserializeOwned + JsonSchema + Send + 'static>(
    value: Value,
    written: Value,
) {
    let (tool, input, output) = (identity::<T>(), json!({"v": value}), json!({"v": written}));
    assert_eq!(directly(&tool, input.clone()).unwrap(), output);
    for target in targets() {
        let case = bind(&target, &tool);
        assert!(!case.schema().to_string().contains("x-format"), "{target}");
        assert_eq!(through(&case, &input), output, "{target}");
    }
    // So do a wrapper and a client of our server, which know only the JSON Schemas.
    let copy = |schema: Option<Value>| RawSchema::new(schema.unwrap()).unwrap();
    copy(tool.input_json_schema().unwrap())
        .check(&input)
        .unwrap();
    copy(tool.output_json_schema().unwrap())
        .check(&output)
        .unwrap();
}

#[test]
fn identifiers_numbers_and_the_standard_library() {
    echoes::<Url>(json!("https://example.com/a?b=c"));
    echoes::<Uuid>(json!("67e55044-10b1-426f-9247-bb680e5fe0c8"));
    echoes::<rust_decimal::Decimal>(json!("-12345678901234567890.10"));
    echoes::<IpAddr>(json!("127.0.0.1"));
    echoes::<IpAddr>(json!("::1"));
    echoes::<PathBuf>(json!("some dir/é.txt"));
    echoes::<Duration>(json!({"secs": 90, "nanos": 5}));
    echoes::<Base64>(json!("aGk="));
    let file = bind(STRICT[0], &identity::<Base64>());
    assert_eq!(file.field("v")["description"], "Encoded as base64.");
}

#[test]
fn dates_and_times() {
    echoes::<chrono::DateTime<chrono::Utc>>(json!("2026-01-31T09:30:00Z"));
    echoes::<chrono::DateTime<chrono::FixedOffset>>(json!("2026-01-31T09:30:00.500+02:00"));
    echoes::<chrono::NaiveDateTime>(json!("2026-01-31T09:30:00"));
    echoes::<chrono::NaiveDate>(json!("2026-01-31"));
    echoes::<chrono::NaiveTime>(json!("09:30:00"));
    echoes::<chrono::Weekday>(json!("Sat"));
    echoes_as::<chrono::TimeDelta>(json!([90, 5]), json!({"item1": 90, "item2": 5}));
    echoes::<jiff::Timestamp>(json!("2026-01-31T09:30:00Z"));
    echoes::<jiff::Zoned>(json!("2026-01-31T09:30:00+02:00[+02:00]"));
    echoes::<jiff::civil::DateTime>(json!("2026-01-31T09:30:00"));
    echoes::<jiff::civil::Date>(json!("2026-01-31"));
    echoes::<jiff::civil::Time>(json!("09:30:00"));
    echoes::<jiff::Span>(json!("P1DT12H"));
    echoes::<jiff::SignedDuration>(json!("PT1H30M"));
}

#[test]
fn sets_and_maps_whose_keys_are_not_strings() {
    #[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
    enum Size {
        Small,
        Large,
    }
    fn map<K: Ord + Serialize + DeserializeOwned + JsonSchema + Send + 'static>(key: &str) {
        echoes_as::<BTreeMap<K, u8>>(json!({key: 1}), json!([{"key": key, "value": 1}]));
    }
    echoes::<BTreeSet<i32>>(json!([-1, 2]));
    echoes::<HashSet<IpAddr>>(json!(["::1"]));
    echoes::<BTreeSet<Size>>(json!(["Small", "Large"]));
    map::<u32>("7");
    map::<i64>("-7");
    map::<bool>("true");
    map::<char>("c");
    map::<IpAddr>("::1");
    map::<Uuid>("67e55044-10b1-426f-9247-bb680e5fe0c8");
    map::<chrono::NaiveDate>("2026-01-31");
    echoes::<BTreeMap<Size, u8>>(json!({"Small": 1, "Large": 2}));

    let refusal = directly(&identity::<HashMap<u8, u8>>(), json!({"v": {"300": 1}}));
    assert_eq!(refusal.unwrap_err().kind(), ErrorKind::InvalidInput);
}

#[derive(Serialize, Deserialize, JsonSchema)]
enum External {
    Unit,
    Newtype(Url),
    Tuple(u8, Url),
    Struct { link: Url },
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind")]
enum Internal {
    Unit,
    Newtype(Field<Url>),
    Struct { link: Url },
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", content = "is")]
enum Adjacent {
    Unit,
    Newtype(Url),
    Struct { link: Url },
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Untagged {
    Unit,
    Newtype(Url),
    Struct { count: u8, link: Url },
}

#[test]
fn each_representation_of_an_enum() {
    let link = "https://example.com/";
    echoes::<External>(json!("Unit"));
    echoes::<External>(json!({"Newtype": link}));
    echoes_as::<External>(
        json!({"Tuple": [1, link]}),
        json!({"Tuple": {"item1": 1, "item2": link}}),
    );
    echoes::<External>(json!({"Struct": {"link": link}}));
    echoes::<Internal>(json!({"kind": "Unit"}));
    echoes::<Internal>(json!({"kind": "Newtype", "v": link}));
    echoes::<Internal>(json!({"kind": "Struct", "link": link}));
    echoes::<Adjacent>(json!({"kind": "Unit"}));
    echoes::<Adjacent>(json!({"kind": "Newtype", "is": link}));
    echoes::<Adjacent>(json!({"kind": "Struct", "is": {"link": link}}));
    echoes::<Untagged>(json!(null));
    echoes::<Untagged>(json!(link));
    echoes::<Untagged>(json!({"count": 1, "link": link}));
}

#[test]
fn a_flattened_enum_reaches_its_tool_in_strict_mode() {
    /// Echoes.
    #[tool]
    fn find(limit: u8, #[serde(flatten)] which: Internal) -> (u8, Internal) {
        (limit, which)
    }
    let fields = json!({"limit": 1, "kind": "Struct", "link": "https://example.com/"});
    let expected = json!([1, {"kind": "Struct", "link": "https://example.com/"}]);
    for target in STRICT {
        let (case, sent) = (bind(target, &find_tool()), json!({"input": fields}));
        assert!(case.declares(&sent), "{}", case.schema());
        assert_eq!(through(&case, &sent), expected);
    }
}

#[test]
fn a_format_takes_all_that_its_usual_types_take() {
    parses::<Url>(json!(ODD_URL), json!(ODD_URL));
    parses::<Url>(
        json!("https://example.com/é"),
        json!("https://example.com/%C3%A9"),
    );
    parses::<Uuid>(
        json!("67e5504410b1426f9247bb680e5fe0c8"),
        json!("67e55044-10b1-426f-9247-bb680e5fe0c8"),
    );
    parses::<chrono::DateTime<chrono::Utc>>(
        json!("2026-01-31 09:30:00 +0000"),
        json!("2026-01-31T09:30:00Z"),
    );
    parses::<chrono::NaiveDate>(json!("+12026-01-31"), json!("+12026-01-31"));
    parses::<jiff::Timestamp>(json!("2026-01-31T09:30Z"), json!("2026-01-31T09:30:00Z"));
    parses::<Url>(
        json!("mailto:ada@example.com"),
        json!("mailto:ada@example.com"),
    );
    parses::<Url>(json!("file:///a b"), json!("file:///a%20b"));
    parses::<Uuid>(json!(Uuid::nil().braced().to_string()), json!(Uuid::nil()));
    parses::<chrono::NaiveDate>(json!("2024-2-29"), json!("2024-02-29"));
    parses::<jiff::civil::Date>(json!("20260131"), json!("2026-01-31"));
    parses::<jiff::Timestamp>(
        json!("2026-01-31T11+02[Asia/Nicosia]"),
        json!("2026-01-31T09:00:00Z"),
    );
    parses::<jiff::SignedDuration>(json!("1h 30m"), json!("PT1H30M"));
    parses::<jiff::SignedDuration>(json!("01:30:00"), json!("PT1H30M"));
    parses::<jiff::Span>(json!("2 days ago"), json!("-P2D"));
    parses::<jiff::SignedDuration>(json!("PT1.5S"), json!("PT1.5S"));

    #[derive(Serialize, Deserialize, JsonSchema)]
    struct Local(#[schemars(extend("format" = "date-time"))] chrono::NaiveDateTime);
    parses::<Local>(json!("2026-01-31T09:30:00"), json!("2026-01-31T09:30:00"));
}

#[test]
fn it_does_so_wherever_the_type_stands() {
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(transparent)]
    struct Link(Url);

    #[derive(Serialize, Deserialize, JsonSchema)]
    struct Tree {
        address: SocketAddr,
        #[serde(flatten)]
        which: Internal,
        children: Vec<Tree>,
    }

    let url = ODD_URL;
    let id = Uuid::nil().to_string();
    let leaf = json!({"address": "127.0.0.1:1", "kind": "Struct", "link": url, "children": []});
    let cases = [
        (identity::<Option<Box<Url>>>(), json!(url)),
        (identity::<Link>(), json!(url)),
        (identity::<Vec<[Url; 2]>>(), json!([[url, url]])),
        (identity::<Option<Field<Url>>>(), json!({"v": url})),
        (identity::<BTreeMap<u8, Url>>(), json!({"1": url})),
        (identity::<BTreeMap<Uuid, Url>>(), json!({id: url})),
        (identity::<External>(), json!({"Tuple": [1, url]})),
        (identity::<Internal>(), json!({"kind": "Newtype", "v": url})),
        (
            identity::<Adjacent>(),
            json!({"kind": "Struct", "is": {"link": url}}),
        ),
        (identity::<Untagged>(), json!({"count": 1, "link": url})),
        (
            identity::<Tree>(),
            json!({"address": "[::1]:2", "kind": "Unit", "children": [leaf]}),
        ),
    ];
    for (tool, value) in cases {
        let input = json!({"v": value});
        assert_eq!(directly(&tool, input.clone()).unwrap(), input);
        assert_eq!(through(&bind(STRICT[0], &tool), &input), input);
    }
}

#[test]
fn what_the_type_refuses_is_refused_before_the_call_in_plain_words() {
    let cases = [
        (
            identity::<Url>(),
            json!("nowhere"),
            r#"v: must be a valid uri, got "nowhere""#,
        ),
        (
            identity::<chrono::NaiveDate>(),
            json!("2026-02-30"),
            r#"v: must be a valid date such as 2026-01-31, got "2026-02-30""#,
        ),
        (
            identity::<Internal>(),
            json!({"kind": "Struct", "link": "x"}),
            r#"v.link: must be a valid uri, got "x""#,
        ),
    ];
    for (tool, value, issue) in cases {
        let input = json!({"v": value});
        let error = directly(&tool, input.clone()).unwrap_err();
        assert_eq!(error.issues()[0].to_string(), issue);
        assert_eq!(bind(STRICT[0], &tool).decode(input), Err(error.to_string()));
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Links {
    parsed: Url,
    #[schemars(url)]
    text: String,
}

#[test]
fn a_format_that_the_author_asked_for_is_enforced_on_arguments() {
    /// Its own check is no parser of URLs.
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(try_from = "String")]
    #[schemars(extend("format" = "uri"))]
    struct Secure(String);
    impl TryFrom<String> for Secure {
        type Error = String;
        fn try_from(text: String) -> Result<Self, String> {
            if text.starts_with("https://") {
                Ok(Self(text))
            } else {
                Err(format!("{text} is not secure"))
            }
        }
    }
    #[derive(Serialize, Deserialize, JsonSchema)]
    struct OldAddress(#[schemars(ipv4)] IpAddr);

    #[derive(Serialize, Deserialize, JsonSchema)]
    struct Address(
        #[schemars(email)]
        #[serde(deserialize_with = "with_one_at_sign")]
        String,
    );
    fn with_one_at_sign<'de, D: serde::Deserializer<'de>>(from: D) -> Result<String, D::Error> {
        let text = String::deserialize(from)?;
        assert!(
            text.contains("sent"),
            "the type was given a value that nobody sent"
        );
        Ok(text)
    }
    let cases = [
        (
            identity::<Address>(),
            json!("sent @ here"),
            "v: must be a valid email",
        ),
        (
            identity::<Links>(),
            json!({"parsed": ODD_URL, "text": "nowhere"}),
            "v.text: must be a valid uri",
        ),
        (
            identity::<Secure>(),
            json!("https://a b"),
            "v: must be a valid uri",
        ),
        (
            identity::<OldAddress>(),
            json!("::1"),
            "v: must be a valid ipv4",
        ),
    ];
    for (tool, value, issue) in cases {
        let input = json!({"v": value});
        let error = directly(&tool, input.clone()).unwrap_err();
        assert!(
            matches!(error.issues(), [only] if only.to_string().starts_with(issue)),
            "{error}"
        );
        assert_eq!(bind(STRICT[0], &tool).decode(input), Err(error.to_string()));
    }
}

#[test]
fn a_format_that_the_author_asked_for_is_enforced_on_results() {
    /// Gives its text beside a URL.
    #[tool]
    fn links(text: String) -> Option<Links> {
        Some(Links {
            parsed: ODD_URL.parse().unwrap(),
            text,
        })
    }
    assert!(directly(&links_tool(), json!({"text": "https://example.com"})).is_ok());
    for text in ["nowhere", "https://a b/", "//example.com"] {
        let error = directly(&links_tool(), json!({"text": text})).unwrap_err();
        assert_eq!(
            (error.kind(), error.issues().len()),
            (ErrorKind::InvalidOutput, 1)
        );
        assert!(
            error
                .to_string()
                .ends_with("the call ran, and may have taken effect")
        );
    }

    let schema = DerivedSchema::for_output::<Url>();
    assert!(block_on(schema.validate(json!(ODD_URL).into())).is_ok());
    assert!(block_on(schema.validate(json!("nowhere").into())).is_err());
}

#[test]
fn the_type_also_judges_edited_arguments_and_a_fitted_tool() {
    let (good, bad) = (json!({"v": ODD_URL}), json!({"v": "nowhere"}));
    let case = bind(STRICT[0], &identity::<Url>());
    let edited = |arguments: &Value| {
        let call = case.0.call(None, "t", good.clone().into());
        call.with_arguments(arguments.clone()).arguments().is_ok()
    };
    assert!(edited(&good) && !edited(&bad));

    let fitted = provider(STRICT[0])
        .fit(&tool_set![identity::<Url>()].unwrap())
        .unwrap();
    let tool = fitted.get("t").unwrap();
    assert_eq!(directly(tool, good.clone()).unwrap(), good);
    assert!(directly(tool, bad).is_err());
}

#[test]
fn a_type_that_panics_on_a_bad_string_keeps_its_format() {
    fn trusting<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Url, D::Error> {
        Ok(String::deserialize(from)?.parse().unwrap())
    }
    /// Visits.
    #[tool]
    fn visit(#[serde(deserialize_with = "trusting")] _link: Url) {}
    let error = block_on(visit_tool().execute(json!({"_link": "x"}).into(), Context::new()));
    assert_eq!(error.unwrap_err().kind(), ErrorKind::InvalidInput);
}

#[test]
fn the_null_of_a_nested_option_is_kept() {
    /// Changes a note.
    #[tool]
    fn change(note: Option<Option<String>>, tag: Option<String>) -> String {
        format!("{note:?} {tag:?}")
    }
    for target in targets() {
        let case = bind(&target, &change_tool());
        let must_send_all = target.starts_with("openai") && target.ends_with(":strict");
        let note = if must_send_all {
            json!({"special": "null"})
        } else {
            Value::Null
        };
        assert!(case.found(FindingKind::Narrowed).is_empty(), "{target}");
        assert_eq!(
            through(&case, &json!({"note": note, "tag": null})),
            "Some(None) None",
            "{target}"
        );
    }
}

#[test]
fn a_raised_input_limit_holds_behind_a_provider() {
    let length = Tool::builder("t", "Counts.")
        .handler(|input: Field<String>, _: Context| async move { Ok(input.v.len()) })
        .input_limit(17 << 20);
    let fitted = provider(STRICT[0]).fit(&tool_set![length].unwrap());
    let case = Case(provider(STRICT[0]).bind(&fitted.unwrap()).unwrap());
    assert_eq!(
        through(&case, &json!({"v": "x".repeat(16 << 20)})),
        16 << 20
    );
}
