//! Documents in several files.

use std::fs;

use serde_json::{Value, json};
use standard_tool::StandardTool;
use standard_tool_openapi::OpenApi;
use tempfile::TempDir;

use crate::support::*;

fn saved(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn open(folder: &TempDir) -> OpenApi {
    OpenApi::from_file(folder.path().join("api/main")).unwrap()
}

/// A document whose operation has one parameter, `a`, of this schema.
fn with_schema(schema: Value) -> String {
    let parameters = json!([{"name": "a", "in": "query", "schema": schema}]);
    document("get /", json!({"parameters": parameters}), json!({})).to_string()
}

fn referring_to(address: &str) -> String {
    with_schema(json!({"$ref": address}))
}

#[test]
fn each_reference_is_read_from_the_file_that_it_stands_in() {
    let folder = saved(&[
        (
            "api/main",
            "openapi: 3.0.3\npaths: {$ref: paths/all.yaml}\ncomponents: {$ref: parts.yml}",
        ),
        (
            "api/paths/all.yaml",
            "/pets: {post: {$ref: './add%20pet.yaml'}}",
        ),
        (
            "api/paths/add pet.yaml",
            "operationId: op
parameters: [{name: key, in: query}]
requestBody: {content: {application/json: {schema: {$ref: '../models/Pet.json'}}}}",
        ),
        (
            "api/models/Pet.json",
            r##"{"properties": {
                "kin": {"$ref": "#"},
                "age": {"$ref": "#/$defs/Age"},
                "tag": {"$ref": "../main#/components/schemas/Tag"}
            }, "$defs": {"Age": {"type": "integer"}}}"##,
        ),
        (
            "api/parts.yml",
            "schemas: {Tag: {$ref: '#/Word'}}
securitySchemes: {key: {type: apiKey, in: query, name: key}}
Word: {type: string}",
        ),
    ]);
    let schema = input(&tools(open(&folder)));
    assert_eq!(keys(&schema["properties"]), ["age", "kin", "tag"]);
    assert_eq!(keys(&schema["$defs"]), ["Age", "Pet", "Tag", "Word"]);
    assert!(accepts(&schema, json!({"kin": {"age": 1, "tag": "a"}})));
    assert!(!accepts(&schema, json!({"kin": {"age": "1"}})));
    assert!(!accepts(&schema, json!({"kin": {"tag": 1}})));
}

#[test]
fn swagger_may_be_in_several_files_too() {
    let folder = saved(&[
        (
            "api/main",
            "swagger: 2.0\npaths: {/: {get: {operationId: op, parameters: [$ref: 'p/all#/A']}}}",
        ),
        (
            "api/p/all",
            "A: {name: a, in: query, type: array, items: {$ref: item}}",
        ),
        ("api/p/item", "type: integer"),
    ]);
    let schema = input(&tools(open(&folder)));
    assert!(accepts(&schema, json!({"a": [1]})) && !accepts(&schema, json!({"a": ["1"]})));
}

#[test]
fn each_file_reads_the_same_however_it_was_saved() {
    let folder = saved(&[("api/main", "")]);
    for (name, text) in [
        ("main", referring_to("A.YML")),
        ("A.YML", "title: é\r\n".to_owned()),
    ] {
        let units = format!("\u{feff}{text}").encode_utf16().collect::<Vec<_>>();
        let bytes: Vec<u8> = units.into_iter().flat_map(u16::to_le_bytes).collect();
        fs::write(folder.path().join("api").join(name), bytes).unwrap();
    }
    assert_eq!(input(&tools(open(&folder)))["$defs"]["A"]["title"], "é");
    fs::write(folder.path().join("api/A.YML"), b"title: \xe9").unwrap();
    assert!(reason(open(&folder)).contains("save it as UTF-8"));
}

#[test]
fn nothing_outside_the_folder_is_read_unless_the_root_is_widened() {
    let folder = saved(&[("api/main", ""), ("api-2/a", "type: integer")]);
    let outside = folder.path().join("api-2/a");
    let mut addresses = vec!["../api-2/a", "%2e%2e/api-2/a", "..%2fapi-2%2fa"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.path().join("api/link")).unwrap();
        addresses.push("link");
    }
    let real = outside.canonicalize().unwrap();
    addresses.extend(real.to_str().filter(|_| cfg!(unix)));
    for address in addresses {
        fs::write(folder.path().join("api/main"), referring_to(address)).unwrap();
        assert!(
            reason(open(&folder)).contains("outside the folder"),
            "{address}"
        );
        let widened = tools(open(&folder).reference_root(folder.path()));
        assert_eq!(input(&widened)["$defs"]["a"]["type"], "integer");
    }
}

#[test]
fn a_reference_that_leads_nowhere_says_why() {
    for (address, expected) in [
        ("../absent", "outside the folder"),
        ("..%2fabsent", "outside the folder"),
        ("absent.yaml", "cannot read the file `absent.yaml`"),
        ("sub", "it is not a file"),
        ("sub/broken", "not valid YAML"),
        (
            "sub/loop#/B",
            "the reference `sub/loop#/B` points at nothing",
        ),
        ("sub/loop#/A/b", "points at nothing"),
        ("sub/itself", "form a loop"),
        ("https://pets.example/a", "never fetched"),
        ("file:///a", "never fetched"),
    ] {
        let folder = saved(&[
            ("api/main", &referring_to(address)),
            ("api/sub/broken", "a: ["),
            ("api/sub/loop", "A: {$ref: '#/A/b'}"),
            ("api/sub/itself", "$ref: itself"),
        ]);
        let reason = reason(open(&folder));
        assert!(reason.contains(expected), "{address}: {reason}");
    }
}

#[test]
fn a_reference_within_data_is_data() {
    let data = json!({"$ref": "a"});
    let schema = json!({
        "description": data, "default": data, "enum": [data], "example": data,
        "properties": {"default": {"$ref": "b"}},
    });
    let folder = saved(&[
        ("api/main", &referring_to("schema")),
        ("api/schema", &schema.to_string()),
        ("api/a", "title: private"),
        ("api/b", "title: structure"),
    ]);
    let input = input(&tools(open(&folder)));
    let schema = &input["$defs"]["schema"];
    assert_eq!(
        [
            &schema["default"],
            &schema["enum"][0],
            &schema["examples"][0]
        ],
        [&data; 3]
    );
    assert_eq!(input["$defs"]["b"]["title"], "structure");
    assert!(!input.to_string().contains("private"));
}

#[test]
fn text_reads_no_file() {
    let api = OpenApi::from_text(&referring_to("Cargo.toml")).unwrap();
    assert!(reason(api.clone()).contains("never fetched"));
    assert!(api.reference_root(".").import().is_err());
}

#[test]
fn operations_are_named_in_the_documents_order_whatever_file_holds_them() {
    let paths = json!({
        "/a": {"$ref": "item"},
        "/b": {"get": {"$ref": "operation"}},
        "/b/": {"get": {}},
        "/c": {"get": {"operationId": "list"}},
        "/d": {"get": {"$ref": "#/x-shared"}},
    });
    let main = json!({"openapi": "3.1.0", "paths": paths, "x-shared": {"operationId": "shared"}});
    let folder = saved(&[
        ("api/main", &main.to_string()),
        ("api/item", "get: {operationId: list}"),
        ("api/operation", "operationId: find"),
    ]);
    let routes = |api: OpenApi| {
        let tools = api.import().unwrap().into_tools();
        let route = |name| {
            format!(
                "{name} {}",
                tools.find(name).unwrap().definition().description()
            )
        };
        names(&tools).into_iter().map(route).collect::<Vec<_>>()
    };
    let alone = ["get_b_2 GET /b/", "list GET /c", "shared GET /d"];
    assert_eq!(routes(OpenApi::from_value(main).unwrap()), alone);
    assert_eq!(
        routes(open(&folder)),
        [
            "find GET /b",
            "get_b GET /b/",
            "list GET /a",
            "list_2 GET /c",
            "shared GET /d"
        ]
    );
}

#[test]
fn the_limits_count_all_files_together() {
    let refusal = |folder: &TempDir| open(folder).import().unwrap_err().to_string();
    let both = with_schema(json!({"allOf": [{"$ref": "a"}, {"$ref": "b"}]}));

    let aliases = format!(
        "x-a: &a {}\nx-b: [{}]",
        "x".repeat(1 << 16),
        "*a,".repeat(600)
    );
    let folder = saved(&[("api/main", &both), ("api/a", &aliases), ("api/b", "{}")]);
    assert_eq!(tools(open(&folder)).len(), 1);
    fs::write(folder.path().join("api/b"), &aliases).unwrap();
    assert!(refusal(&folder).contains("YAML aliases"));

    let nodes = format!(
        "x-a: &a [{}]\nx-b: [{}]",
        "1,".repeat(1000),
        "*a,".repeat(600)
    );
    let folder = saved(&[("api/main", &both), ("api/a", &nodes), ("api/b", &nodes)]);
    assert!(refusal(&folder).contains("YAML aliases"));

    for name in ["api/a", "api/b"] {
        let file = fs::File::create(folder.path().join(name)).unwrap();
        file.set_len(65 << 20).unwrap();
    }
    assert!(refusal(&folder).contains("limit of 128 MiB"));
}
